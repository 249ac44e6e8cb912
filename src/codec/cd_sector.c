#include "codec/cd_sector.h"

#include "base/endian.h"

enum {
    SYNC_SIZE = 12,
    MODE_AT = 15,
    LEAD_IN = 150, // sectors before number 0
    SECTORS_PER_SECOND = 75,
    P_AT = 2076,
    P_LISTS = 86,
    P_LENGTH = 24,
    Q_AT = 2248,
    Q_LISTS = 52,
    Q_LENGTH = 43,
};

static const uint8_t sync[SYNC_SIZE] = {0, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 0};

// A reflected CRC-32, a byte at a time. The compiler works out what each nibble adds.
#define STEP(sum) ((sum) >> 1 ^ ((sum)&1U) * 0xD8018001U)
#define FOUR_STEPS(sum) STEP(STEP(STEP(STEP(sum))))
#define FOUR_SUMS(n) FOUR_STEPS(n), FOUR_STEPS((n) + 1), FOUR_STEPS((n) + 2), FOUR_STEPS((n) + 3)
static const uint32_t nibble_sums[16] = {FOUR_SUMS(0U), FOUR_SUMS(4U), FOUR_SUMS(8U),
                                         FOUR_SUMS(12U)};

static uint32_t checksum(const uint8_t *data, size_t size)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < size; i++) {
        sum ^= data[i];
        sum = sum >> 4 ^ nibble_sums[sum & 15];
        sum = sum >> 4 ^ nibble_sums[sum & 15];
    }
    return sum;
}

// What the checksum covers. It is stored at `end`.
typedef struct coverage {
    size_t start, end;
    bool has_parity;
} coverage;

static coverage coverage_of(const uint8_t *sector)
{
    if (sector[MODE_AT] == 1)
        return (coverage){0, TRW_CD_HEADER_SIZE + TRW_CD_DATA_SIZE, true};
    if (sector[TRW_CD_HEADER_SIZE + TRW_CD_SUBMODE_AT] & TRW_CD_SUBMODE_FORM_2)
        return (coverage){TRW_CD_HEADER_SIZE, TRW_CD_RAW_SIZE - 4, false};
    return (coverage){TRW_CD_HEADER_SIZE, P_AT - 4, true};
}

// Arithmetic in GF(256), where adding is XOR.
static uint8_t twice(uint8_t value)
{
    return (uint8_t)(value << 1 ^ (value >> 7) * 0x1D);
}

static uint8_t third(uint8_t value)
{
    uint8_t product = 0;
    for (unsigned inverse_of_3 = 0xF4; inverse_of_3; inverse_of_3 >>= 1, value = twice(value))
        product ^= inverse_of_3 & 1 ? value : 0;
    return product;
}

// Two parity bytes for each of `lists` lists, which step through all that comes before them.
static void add_parity(uint8_t *sector, size_t at, size_t lists, size_t length, size_t pair_step,
                       size_t step)
{
    size_t covered = at - SYNC_SIZE;
    for (size_t list = 0; list < lists; list++) {
        uint8_t sum = 0;
        uint8_t weighted = 0;
        size_t index = list / 2 * pair_step + list % 2;
        for (size_t i = 0; i < length; i++) {
            sum ^= sector[SYNC_SIZE + index];
            weighted = twice(weighted ^ sector[SYNC_SIZE + index]);
            index += step - (index + step >= covered ? covered : 0);
        }
        sector[at + list] = third(twice(weighted) ^ sum);
        sector[at + lists + list] = sector[at + list] ^ sum;
    }
}

static uint8_t decimal(uint32_t value)
{
    return (uint8_t)(value / 10 << 4 | value % 10);
}

void trw_cd_set_header(uint8_t sector[TRW_CD_RAW_SIZE], uint32_t number, uint8_t mode)
{
    uint32_t seconds = (number + LEAD_IN) / SECTORS_PER_SECOND;
    memcpy(sector, sync, SYNC_SIZE);
    sector[SYNC_SIZE] = decimal(seconds / 60);
    sector[SYNC_SIZE + 1] = decimal(seconds % 60);
    sector[SYNC_SIZE + 2] = decimal((number + LEAD_IN) % SECTORS_PER_SECOND);
    sector[MODE_AT] = mode;
}

void trw_cd_set_checksums(uint8_t sector[TRW_CD_RAW_SIZE])
{
    coverage covered = coverage_of(sector);
    trw_set_le32(sector + covered.end,
                 checksum(sector + covered.start, covered.end - covered.start));
    if (!covered.has_parity)
        return;
    // Mode 2 leaves the address out, so that a sector may move.
    uint32_t address = trw_le32(sector + SYNC_SIZE);
    if (sector[MODE_AT] != 1)
        trw_set_le32(sector + SYNC_SIZE, 0);
    add_parity(sector, P_AT, P_LISTS, P_LENGTH, 2, P_LISTS);
    add_parity(sector, Q_AT, Q_LISTS, Q_LENGTH, P_LISTS, P_LISTS + 2);
    trw_set_le32(sector + SYNC_SIZE, address);
}

bool trw_cd_checksum_holds(const uint8_t sector[TRW_CD_RAW_SIZE])
{
    if (memcmp(sector, sync, SYNC_SIZE) != 0 || sector[MODE_AT] == 0)
        return true;
    coverage covered = coverage_of(sector);
    uint32_t stored = trw_le32(sector + covered.end);
    return (stored == 0 && !covered.has_parity) ||
           stored == checksum(sector + covered.start, covered.end - covered.start);
}
