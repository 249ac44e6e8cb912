// Numbers in memory whose bounds a reader has already checked. No alignment is assumed.

#ifndef TRW_BASE_ENDIAN_H
#define TRW_BASE_ENDIAN_H

#include <stdint.h>
#include <string.h>

static inline uint16_t trw_le16(const uint8_t *at)
{
    return (uint16_t)(at[0] | at[1] << 8);
}

static inline uint32_t trw_le32(const uint8_t *at)
{
    return (uint32_t)at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static inline uint64_t trw_le64(const uint8_t *at)
{
    return trw_le32(at) | (uint64_t)trw_le32(at + 4) << 32;
}

static inline uint16_t trw_be16(const uint8_t *at)
{
    return (uint16_t)(at[0] << 8 | at[1]);
}

static inline uint32_t trw_be32(const uint8_t *at)
{
    return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | (uint32_t)at[3];
}

static inline uint64_t trw_be64(const uint8_t *at)
{
    return (uint64_t)trw_be32(at) << 32 | trw_be32(at + 4);
}

static inline void trw_set_le16(uint8_t *at, uint16_t value)
{
    at[0] = (uint8_t)value;
    at[1] = (uint8_t)(value >> 8);
}

static inline void trw_set_le32(uint8_t *at, uint32_t value)
{
    trw_set_le16(at, (uint16_t)value);
    trw_set_le16(at + 2, (uint16_t)(value >> 16));
}

static inline void trw_set_be16(uint8_t *at, uint16_t value)
{
    at[0] = (uint8_t)(value >> 8);
    at[1] = (uint8_t)value;
}

static inline void trw_set_be32(uint8_t *at, uint32_t value)
{
    trw_set_be16(at, (uint16_t)(value >> 16));
    trw_set_be16(at + 2, (uint16_t)value);
}

static inline float trw_float_from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t trw_float_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

#endif
