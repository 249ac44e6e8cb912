// COMMAND(name) for each name_command, in the order of the help. Included once for each use.

COMMAND(convert)
// Looking in a browser
COMMAND(view)

// Putting edits back
COMMAND(pack)

// Looking inside
COMMAND(ls)
COMMAND(info)
COMMAND(extract)
// Unknown data
COMMAND(scan)

// Headerless pixels
COMMAND(raw)

// Texture objects
COMMAND(tile)

// Trowel itself
COMMAND(check)
COMMAND(formats)
