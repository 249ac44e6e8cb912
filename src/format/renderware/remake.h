// RenderWare: a geometry made anew, for a mesh with other triangles or weights.

#ifndef TRW_FORMAT_RENDERWARE_REMAKE_H
#define TRW_FORMAT_RENDERWARE_REMAKE_H

#include "format/renderware/mesh_edit.h"

// It stays plain or native, as it was, and keeps the plug-ins that do not depend on its vertices.
void trw_rw_remake_geometry(const trw_rw_mesh_edit *edit);

#endif
