// FORMAT(name) for each trw_format_name. This list is included once for each use.

// Discs

// PlayStation

// Metal Gear Rising

// PlayStation 2 pictures and containers

// Crash Twinsanity

// Nintendo DS

// Anything else
