// The evidence that some bytes are a picture with a certain start, size and palette.

#ifndef TRW_SCAN_PICTURE_WEIGHTS_H
#define TRW_SCAN_PICTURE_WEIGHTS_H

// The pixels
static const float MAX_ROUGHNESS = 0.8F;
static const float MAX_WORST_ROUGHNESS = 0.95F;
static const float MIN_ROUGHNESS = 0.05F; // smoother than this is no better
static const float FAR_SMOOTHER = 0.93F;
static const float SMOOTHNESS = 2.5F; // times the logarithm of the roughness, negated
static const float ROWS_LINE_UP = 3;
static const float ROWS_DO_NOT_LINE_UP = -5;
static const float SMALL_STEPS = 2;
static const float LARGE_STEPS = -6;
static const float NEARLY_FLAT = -4;
static const float ODD_SHAPE =
    -3; // a side is no power of two, or is under 16, or 8 times the other
static const float HAS_MIP_LEVEL = 4;
static const float HOPELESS_PIXELS = -4; // the sum of those, if no header gives the size

// Each of their two ends
static const float MEETS_SOMETHING = 3; // a palette, another find, a header or the file's end
static const float MEETS_ZEROS = 2;
static const float MEETS_OTHER_BYTES = 1;
static const float RUNS_ON = -3;
static const float TAKES_IN_FIELDS = -4;
static const float TAKES_IN_ZEROS = -1;

// The palette
static const float OPAQUE_PALETTE = 2; // times the share of its colours that are opaque
static const float VARIED_PALETTE = 2; // times the share that are distinct
static const float EXACT_PALETTE = 2;  // the colours start and end with it
static const float ALIGNED_PALETTE = 1;
static const float PART_OF_LONGER_RUN = -2;
static const float MAY_BE_PART = -1; // 16 colours among enough for 256
static const float LIKE_NUMBERS = -1.5F;
static const float GAP_TO_PALETTE = -1;

// Headers, and the rest of the file
static const float SIZE_IN_HEADER = 5;
static const float SIZE_IN_HEADER_TURNED = 4.7F; // the height comes first
static const float OFFSETS_IN_HEADER = 6;
static const float SIZES_IN_TABLE = 7;
static const float LONGER_LIST = 2; // for each doubling, if there is no table
static const float SAME_SIZE_IN_LIST = 1;
static const float LEAST_MEAN_IN_LIST = 6; // below which one with no table is given up
static const float USUAL_ARRANGEMENT = 3;

static const float MIN_EVIDENCE = 16;
static const float CLEAR_EVIDENCE = 22; // which one picture of a region must have
static const float SURE_EVIDENCE = 25;  // after which no better reading of its bytes is sought
static const float FULL_EVIDENCE = 32;
// Where pictures overlap, the one that explains more bytes is likelier.
static const float DOUBLE_SIZE = 0.8F;

#endif
