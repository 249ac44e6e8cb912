#include "codec/cd_sector.h"

#include <stdatomic.h>

#include "base/endian.h"
#include "base/threads.h"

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
    LANES = 96, // the lists are worked on side by side, in whole vectors
};

static const uint8_t sync[SYNC_SIZE] = {0, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 0};

// A reflected CRC-32. Table n has what a byte adds when n more bytes follow it.
static uint32_t checksum_tables[8][256];

static void make_checksum_tables(void)
{
    static trw_lock lock = TRW_STATIC_LOCK_INIT;
    static atomic_bool are_made;
    if (are_made)
        return;
    trw_lock_acquire(&lock);
    for (uint32_t byte = 0; byte < 256 && !are_made; byte++) {
        uint32_t sum = byte;
        for (size_t later = 0; later < TRW_COUNT(checksum_tables); later++) {
            for (int bit = 0; bit < 8; bit++)
                sum = sum >> 1 ^ (sum & 1) * 0xD8018001U;
            checksum_tables[later][byte] = sum;
        }
    }
    are_made = true;
    trw_lock_release(&lock);
}

uint32_t trw_cd_checksum(uint32_t sum, const uint8_t *data, size_t size)
{
    make_checksum_tables();
    for (; size >= 8; data += 8, size -= 8) {
        uint64_t bytes = trw_le64(data) ^ sum;
        sum = 0;
        for (int i = 0; i < 8; i++)
            sum ^= checksum_tables[i][bytes >> (56 - 8 * i) & 255];
    }
    for (; size > 0; data++, size--)
        sum = sum >> 8 ^ checksum_tables[0][(sum ^ *data) & 255];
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
    return (uint8_t)((uint8_t)(value + value) ^ ((int8_t)value < 0 ? 0x1D : 0));
}

static uint8_t third(uint8_t value)
{
    uint8_t product = 0;
    for (unsigned inverse_of_3 = 0xF4; inverse_of_3; inverse_of_3 >>= 1, value = twice(value))
        product ^= inverse_of_3 & 1 ? value : 0;
    return product;
}

// Two parity bytes for each of `lists` lists. A row has the next byte of every list.
static inline void add_parity(const uint8_t *rows, size_t lists, size_t length, uint8_t *out)
{
    uint8_t sums[LANES] = {0};
    uint8_t weighted[LANES] = {0};
    size_t lanes = (size_t)trw_align_up(lists, 16);
    for (const uint8_t *row = rows; row < rows + length * lists; row += lists) {
        for (size_t i = 0; i < lanes; i++) {
            sums[i] ^= row[i];
            weighted[i] = twice(weighted[i] ^ row[i]);
        }
    }
    for (size_t i = 0; i < lanes; i++) {
        weighted[i] = third(twice(weighted[i]) ^ sums[i]);
        sums[i] ^= weighted[i];
    }
    memcpy(out, weighted, lists);
    memcpy(out + lists, sums, lists);
}

// The bytes are a table of 26 rows of 43 pairs. P runs down its columns, and Q along its diagonals.
void trw_cd_set_parity(uint8_t sector[TRW_CD_RAW_SIZE])
{
    enum { ROWS = Q_LISTS / 2 };
    // Mode 2 leaves the address out, so that a sector may move.
    uint8_t *table = sector + SYNC_SIZE;
    uint32_t address = trw_le32(table);
    if (sector[MODE_AT] == 2)
        trw_set_le32(table, 0);
    add_parity(table, P_LISTS, P_LENGTH, sector + P_AT);

    uint8_t diagonals[Q_LENGTH * Q_LISTS + LANES] = {0};
    for (size_t column = 0; column < Q_LENGTH; column++) {
        uint8_t twice_down[2 * Q_LISTS];
        for (size_t row = 0; row < ROWS; row++)
            memcpy(twice_down + 2 * row, table + row * P_LISTS + 2 * column, 2);
        memcpy(twice_down + Q_LISTS, twice_down, Q_LISTS);
        memcpy(diagonals + column * Q_LISTS, twice_down + column % ROWS * 2, Q_LISTS);
    }
    add_parity(diagonals, Q_LISTS, Q_LENGTH, sector + Q_AT);
    trw_set_le32(table, address);
}

void trw_cd_set_sync(uint8_t sector[TRW_CD_RAW_SIZE])
{
    memcpy(sector, sync, SYNC_SIZE);
}

bool trw_cd_has_sync(const uint8_t sector[TRW_CD_RAW_SIZE])
{
    return memcmp(sector, sync, SYNC_SIZE) == 0;
}

static uint8_t decimal(uint32_t value)
{
    return (uint8_t)(value / 10 << 4 | value % 10);
}

void trw_cd_set_header(uint8_t sector[TRW_CD_RAW_SIZE], uint32_t number, uint8_t mode)
{
    uint32_t seconds = (number + LEAD_IN) / SECTORS_PER_SECOND;
    trw_cd_set_sync(sector);
    sector[SYNC_SIZE] = decimal(seconds / 60);
    sector[SYNC_SIZE + 1] = decimal(seconds % 60);
    sector[SYNC_SIZE + 2] = decimal((number + LEAD_IN) % SECTORS_PER_SECOND);
    sector[MODE_AT] = mode;
}

void trw_cd_set_checksums(uint8_t sector[TRW_CD_RAW_SIZE])
{
    coverage covered = coverage_of(sector);
    trw_set_le32(sector + covered.end,
                 trw_cd_checksum(0, sector + covered.start, covered.end - covered.start));
    if (covered.has_parity)
        trw_cd_set_parity(sector);
}

bool trw_cd_checksum_holds(const uint8_t sector[TRW_CD_RAW_SIZE])
{
    if (!trw_cd_has_sync(sector) || sector[MODE_AT] == 0)
        return true;
    coverage covered = coverage_of(sector);
    uint32_t stored = trw_le32(sector + covered.end);
    return (stored == 0 && !covered.has_parity) ||
           stored == trw_cd_checksum(0, sector + covered.start, covered.end - covered.start);
}
