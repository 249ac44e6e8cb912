#include "format/disc/iso_record.h"

#include <string.h>

uint32_t trw_iso_read_both(trw_reader *reader, const char *name)
{
    uint32_t value = trw_read_u32(reader, name);
    trw_read_array(reader, 1, sizeof value, "big-endian copy");
    return value;
}

// "NOEXT.;1" is "NOEXT".
static const char *plain_name(trw_task *task, const char *name)
{
    const char *version = strrchr(name, ';');
    bool has_version = version && !version[1 + strspn(version + 1, "0123456789")];
    size_t length = has_version ? (size_t)(version - name) : strlen(name);
    if (length > 1 && name[length - 1] == '.' && name[length - 2] != '.')
        length--;
    return trw_copy_text(task, name, length);
}

bool trw_iso_read_record(trw_reader *sector, uint64_t base, trw_iso_record *out)
{
    *out = (trw_iso_record){.offset = trw_reader_offset(sector)};
    uint8_t length = trw_read_u8(sector, "record length");
    if (length == 0)
        return false;
    trw_reader fields = trw_read_part(sector, length - 1U, "record");
    uint8_t attribute_sectors = trw_read_u8(&fields, "attribute sectors");
    out->sector = base + trw_iso_read_both(&fields, "sector") + attribute_sectors;
    out->size = trw_iso_read_both(&fields, "size");
    trw_read_array(&fields, 7, 1, "date");
    out->flags = trw_read_u8(&fields, "flags");
    out->unit_size = trw_read_u8(&fields, "unit size");
    out->gap_size = trw_read_u8(&fields, "gap size");
    trw_read_array(&fields, 2, 2, "volume");
    uint8_t name_length = trw_read_u8(&fields, "name length");
    const char *name = trw_read_text(&fields, name_length, "name");
    if (trw_reader_ok(&fields))
        out->stored_name = (trw_bytes){fields.data + fields.position - name_length, name_length};
    if (name_length != 1 || (uint8_t)name[0] > 1)
        out->name = plain_name(sector->task, name);

    size_t padding = name_length % 2 == 0;
    size_t left = trw_reader_left(&fields);
    const uint8_t *extra = trw_read_array(&fields, left, 1, "system use");
    if (extra && left >= padding + TRW_ISO_XA_FIELD_SIZE &&
        memcmp(extra + padding + 6, "XA", 2) == 0) {
        out->has_xa_field = true;
        out->xa_attributes = trw_be16(extra + padding + 4);
    }
    return trw_reader_ok(sector);
}
