// The evidence that some numbers near a model's chains are those of their pictures.

#ifndef TRW_SCAN_MESH_BINDING_WEIGHTS_H
#define TRW_SCAN_MESH_BINDING_WEIGHTS_H

// The numbers
static const float USES_ALL_PICTURES = 4; // times the share that it uses; half as much for two
static const float DOUBLE_VARIETY = 1.5F;
static const float RISES_BY_FIRST_USE = 1; // for each doubling of the variety
static const float LEAVES_NONE_OUT = 0.5F; // as it rises
static const float COMES_IN_RUNS = 2.5F; // times the share of the chance of a change that is saved
static const float HAS_NUMBER_OUT_OF_RANGE = -2.5F; // from one row in ten on
static const float MOST_OUT_OF_RANGE = 0.15F;
static const float CHANGES_WITHIN_CHAIN = -8; // times the share of the batches
static const float HAS_NO_PICTURE = -1.25F;   // somewhere
static const float ALL_BUT_ONE_ALIKE = -2;
static const float LEAVES_CHAINS_BARE = -5; // times their share

// Where they lie
static const float BESIDE_POINTER = 1.5F; // in the same quadword as the offset of the chain
static const float QUADWORD_AWAY = -0.1F;
static const float WHOLE_WORD = 0.75F;
static const float ONE_BYTE = -1.5F;
static const float TOP_OF_OFFSET = -5; // the word that holds it rises from row to row
static const float TOP_OF_SIZE = -2;   // the byte below it varies more
static const float AMONG_INDICES = -4; // the fields on both sides are small and vary too
static const float AMONG_COMMANDS = -2;
static const float ONLY_IN_ORDER = -3.5F; // there are none, but a chain for each picture

// How they name pictures
static const float COUNTS_FROM_ONE = -0.75F;
static const float ZERO_FOR_NONE = -2;
static const float BY_RANK = -2.5F;
static const float THROUGH_MATERIALS = -0.75F;
static const float THROUGH_NUMBERED_MATERIALS = 2.5F;
static const float BY_IDENTIFIER = 5;

// Which pictures
static const float BANK_ON_OTHER_SIDE = -3;
static const float ALL_BANKS_AS_ONE = -1.5F;
static const float BANK_ONLY_NEAR = -2;

static const float FIT = 0.75F; // for each standard deviation

static const float WORST_FIT = -1.5F; // flat colours with lines between fit worse than chance

static const float MIN_EVIDENCE = 6;
static const float CLEAR_LEAD = 1.25F; // without it, a chain needs the runner-up to agree

#endif
