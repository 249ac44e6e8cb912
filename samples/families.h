// FAMILY(name) for each add_name_samples. This list is included once for each use.

// PlayStation and discs
FAMILY(tim)
FAMILY(tmd)
FAMILY(wldtex)
FAMILY(fft_sprite)
FAMILY(fft_map)
FAMILY(disc)
FAMILY(disc_form)

// Metal Gear Rising
FAMILY(rising)

// PlayStation 2 meshes
FAMILY(packet)
FAMILY(stream)

// PlayStation 2 pictures and containers
FAMILY(ps2_texture)
FAMILY(zip)
FAMILY(kri)

// Crash Twinsanity
FAMILY(twinsanity)

// RenderWare
FAMILY(renderware)

// Nintendo DS
FAMILY(lemmings)
FAMILY(export)
