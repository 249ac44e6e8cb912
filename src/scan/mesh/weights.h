// Every weight of the mesh search. After a change, score it again on imaginary engines whose seeds
// were not used to choose the value, and on real files (docs/scanner-internals.md):
//
//     PYTHONPATH=tests python3 -m support.engines 7000 7299

#ifndef TRW_SCAN_MESH_WEIGHTS_H
#define TRW_SCAN_MESH_WEIGHTS_H

// clang-format off

// Is it a chain? Evidence, roughly in bits
static const int
    WEAK_COMMAND = 3,               // a command that small integers pass for
    UNPACK_EVIDENCE = 7,            // an UNPACK
    FAIR_COMMAND = 12,              // a command with data, or a DMA tag with a payload
    STRONG_COMMAND = 20,            // STCYCL, a program's start, or a reference its UNPACK fills
    PROMISING_EVIDENCE = 20,        // what the sweep asks of the next few steps
    STRAY_EVIDENCE = 13,            // of an UNPACK or two that chance put after the last batch
    MIN_CHAIN_EVIDENCE = 27;        // one UNPACK and the start of a program

// Where does a chain start? For each step of a path to it
static const int
    PATH_STEP_FACTOR = 4,           // times the step's evidence
    PATH_SIMILAR_UNPACK = 4,        // an UNPACK like those that follow
    PATH_ODD_UNPACK = -8;           // one unlike them

// How does an array divide into records? In bits of compressed size
static const int
    SPARE_ROW_BITS = 6,             // the cost of calling a row a header
    COUNT_BITS = 12;                // the saving where a header gives the count

// How good is a surface? Quality: 0 for random points, 1 to 4 for a real mesh
static const float
    POINTS_BESIDE_EDGE = 0.3F,      // size, for each doubling of the points beside an edge
    SQUARED_EDGE_LENGTH = 0.1F,     // and of the square of that edge's length
    SHARED_EDGE = 0.6F,             // two faces share it that are not neighbours in a strip
    SMOOTH_EDGE = 0.25F,            // its faces lie in much the same plane
    FOLDED_EDGE = -0.6F,            // its faces lie on top of one another
    CROWDED_EDGE = -0.6F,           // it has more than two faces
    REPEATED_FACE = -0.25F,
    UNUSED_VERTEX = -4,             // times their share of all vertices
    NORMAL_WEIGHT = 1.5F,           // times the cosine between a face and its worst stored normal
    CHANCE_NORMAL = 0.3F,           // that cosine, by chance
    WORST_NORMALS = -0.2F,          // the most that normals count against a face
    PHANTOM_FACES = 2,              // added to their count, so that a few lucky ones score less
    MIN_DENSITY = 0.2F,             // triangles for each point
    SPARSE_SURFACE = 15,            // times the shortfall from that
    FIT_WEIGHT = 2;                 // times the share of batches that a reading fits

// Are these numbers positions? The prior, in units of quality
static const float
    LIKE_NORMALS = 3,               // taken off, as are the next ones
    ALL_ONE_LENGTH = 0.9F,
    LIKE_SKIN_WEIGHTS = 3,
    ON_A_LINE = 3,
    LIKE_COLORS = 0.6F,
    LIKE_GREYS = 1,
    RARELY_CHANGING = 4,            // times the shortfall from changing at every second vertex
    ONLY_8_BITS = 1.2F,
    IN_A_PLANE = 0.6F,
    THIRD_IS_ONE = 0.6F,            // as in UVs with Q
    LIKE_UVS = 0.5F,
    BUSY_FOURTH_LANE = 0.2F,
    STARTS_AT_Y = 0.5F,
    SPARE_ROWS_OF_FOUR = 0.1F,      // a header or footer in an array of four lanes
    SPARE_ROWS_OF_THREE = 0.5F,
    EACH_RECORD_ROW = 0.08F,
    EACH_PLACE_LATER = 0.01F,       // among arrays and rows, to break ties
    FLAT_BESIDE_CLEAR = 1,          // where other numbers look like nothing but positions
    INTEGERS_BESIDE_FLOATS = 0.5F,  // and where those are floats
    IN_COUNTED_RUNS = 0.2F,         // added, as are the next ones
    BESIDE_OTHER_ARRAYS = 0.4F,
    HAS_OWN_NORMALS = 1.5F,         // for a ball or box that looks like normals
    COUNTED_RECORDS = 0.8F,
    CLEAR_PRIOR = -0.3F,            // above this, numbers look like nothing but positions
    HOPELESS_PRIOR_GAP = 1.2F;      // a candidate so far below a good reading is not tried

// Does the data's structure support a reading? Evidence, which is divided by the sample's rows
//
static const float
    ASSUMED_LIST = 3,               // the cost of assuming indices, slots or lengths
    INDEX_EVIDENCE = 0.6F,          // for each vertex that indices name
    ENTRY_RECORD_EVIDENCE = 1,      // for each index that has a record in another array
    SLOT_EVIDENCE = 0.15F,          // for each vertex that has a slot
    CLOSED_GAP_EVIDENCE = 1,        // for each gap between slots that further numbers close
    GIF_TAG_EVIDENCE = 0.25F,       // for each row, where a GIF tag names the primitive
    LENGTH_EVIDENCE = 2,            // for each strip, where lengths add up to the batch
    START_EVIDENCE = 0.5F,          // for each strip, where numbers may be starts
    ASSUMED_STARTS = 6,
    ASSUMED_TRIANGLES = 1,
    ASSUMED_FANS = 3,
    ASSUMED_QUADS = 4,
    PROMISING_QUALITY = 0.4F,       // below this, a chain that may be chance is searched no further
    HOPELESS_SCORE_GAP = 3.5F,      // more than ending strips in the right places can gain
    USUAL_TYPE = 6,                 // the positions have the usual reading's UNPACK
    USUAL_ADDRESS = 6,              // and its address
    USUAL_DRAWING = 10,             // and are drawn in its way
    MIN_USUAL_SURFACE = 40,         // triangles times quality, to become the usual reading
    ASSUMED_CONDITION = 8;          // the cost of assuming that a header selects the drawing

// Is this bit a strip flag? Evidence too
static const float
    FLAGGED_BATCH_START = 2,        // a batch starts as a strip does
    UNFLAGGED_BATCH_START = -0.5F,
    FLAGGED_STRIP = 1,              // a strip starts within a batch
    BATCH_STARTS_PER_STRIP = 3,     // the most that batch starts count, for each such strip
    LONE_SKIP = -0.1F,              // one flagged entry, where a new strip needs two
    UNDRAWN_ENTRY = -1.5F,
    OWN_LANE_COST = 1,              // of assuming a flag in a lane of few values
    USUAL_BIT_COST = 6,             // in bit 0, bit 15 or the sign
    ODD_BIT_COST = 12,              // in any other bit
    INVERTED_COST = 0.5F,
    ODD_MEANING_COST = 3,           // of any meaning but that of the ADC bit
    RUNNING_ON_COST = 2,            // of strips that run on from the last batch, or flagged fans
    AGAINST_FLAG_FACTOR = 3,        // evidence against a flag weighs more than evidence for it
    SURE_FLAG = 30,                 // once one flag has this much
    POOR_FLAG = -5;                 // those with less than this are not tried

// Which spare numbers are attributes?
static const float
    MIN_AGREEMENT = 0.85F,          // with the faces, for normals that are not of unit length
    MIN_SPLIT_AGREEMENT = 0.7F,     // for those that are, but lie in spare lanes
    OPAQUE_BYTE_COLOR = 3,          // the best of these ranks is the colour
    BYTE_COLOR = 2,
    OPAQUE_WIDE_COLOR = 1.5F,
    WIDE_COLOR = 1,
    UV_IN_OWN_ARRAY = 2,            // added to the share of vertices at which a UV changes
    UV_IN_FIRST_LANES = 0.5F,
    MIN_SPLIT_UV = 0.6F;            // for UVs in the fourth lanes of two rows

// Is the best reading a mesh?
static const float
    MIN_QUALITY = 0.25F,            // in a strong chain
    SETTLED_QUALITY = 1.3F,         // from which the search is cut short
    MIN_TINY_QUALITY = 0.02F,       // for at most four triangles
    SURE_QUALITY = 0.8F,            // in a chain that may be chance
    MIN_WEAK_SURFACE = 100,         // there, triangles times quality
    MIN_WEAK_FLOAT_SURFACE = 10,    // or, for floats with attributes
    MIN_PRIOR = -1.5F,
    MIN_POINTS_PRIOR = -0.5F,       // for vertices that make no surface to be kept as points
    CONDITION_GAIN = 0.3F;          // what a rule with a condition must add to the score

// clang-format on

#endif
