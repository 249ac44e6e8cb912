// How the user likes things shown. These hold for every asset and every game.

import { Store } from "./storage";

const settings = new Store<string>("localStorage", "trowel-settings");

export function setting(name: string): string | undefined {
  return settings.get(name);
}

export function keepSetting(name: string, value: string | undefined): void {
  settings.set(name, value);
}
