// FORMAT(name) for each trw_format_name. This list is included once for each use.

// Discs

// PlayStation
FORMAT(tim)
FORMAT(pxl)
FORMAT(clt)

// Metal Gear Rising

// PlayStation 2 pictures and containers

// Crash Twinsanity

// Nintendo DS

// Anything else
