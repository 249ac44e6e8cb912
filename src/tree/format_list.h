// FORMAT(name) for each trw_format_name. This list is included once for each use.

// Discs
FORMAT(cue)
FORMAT(iso)
FORMAT(cso)
FORMAT(chd)
FORMAT(cd_stream)

// PlayStation
FORMAT(tim)
FORMAT(pxl)
FORMAT(clt)
FORMAT(wldtex)

// Metal Gear Rising
FORMAT(cpk)
FORMAT(crilayla)
FORMAT(dat)
FORMAT(wmb4)
FORMAT(wmb_other)
FORMAT(mot)
FORMAT(scr)
FORMAT(ly2)
FORMAT(texture_set)
FORMAT(dds)

// PlayStation 2 pictures and containers
FORMAT(tim2)
FORMAT(pcsx2_state)
FORMAT(zip)

// The Mark of Kri
FORMAT(kri_wad)
FORMAT(kri_data)

// Crash Twinsanity
FORMAT(twinsanity_archive)
FORMAT(twinsanity_chunk)
FORMAT(twinsanity_texture)
FORMAT(twinsanity_model)
FORMAT(twinsanity_psm)
FORMAT(twinsanity_psf)

// Nintendo DS
FORMAT(lemmings_level)
FORMAT(lemmings_archive)
FORMAT(lemmings_object)
FORMAT(lemmings_database) // before the exports, which it holds
FORMAT(array_export)
FORMAT(nitrofs)

// Anything else
FORMAT(vram_dump)
FORMAT(ps2_ram)
FORMAT(scan)
