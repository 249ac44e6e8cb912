// Where the user was in each grid. It goes by paths, since a grid grows while the input is listed.

import { type Place, viewOf } from "../address";
import { Store } from "../storage";

export interface Position {
  /** The first item in sight, if the grid is scrolled, and how many pixels of its row are not. */
  top?: string;
  hidden?: number;
  cursor?: string;
  /** Whether the cursor was moved from outside, so that the grid has yet to scroll to it. */
  isCursorNew?: boolean;
}

const positions = new Store<Position>("sessionStorage", "trowel-grids");

export function positionIn(grid: Place): Position {
  return positions.get(viewOf(grid)) ?? {};
}

export function notePosition(grid: Place, change: Position): void {
  positions.set(viewOf(grid), { ...positionIn(grid), ...change });
}
