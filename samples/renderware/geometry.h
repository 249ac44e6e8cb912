// Writing a RenderWare geometry, plain or native. Every shape is a closed tube.

#ifndef SAMPLES_RENDERWARE_GEOMETRY_H
#define SAMPLES_RENDERWARE_GEOMETRY_H

#include "asset/math.h"
#include "asset/picture.h"
#include "renderware/renderware.h"

typedef enum rw_pipeline {
    RW_VEHICLE = 0x53F20085,
    RW_BUILDING = 0x53F20083,
    RW_PERSON = 0
} rw_pipeline;

enum { RW_WORM_BONES = 3 };

// One piece, with its material.
typedef struct rw_tube {
    trw_vec3 middle, reach; // of its box
    unsigned axis;          // 0 to 2
    unsigned sides, rings;  // four sides make a box
    trw_color color;
    const char *texture; // or NULL
} rw_tube;

// A person's bones stand one unit apart along Z, from 0 on.
void rw_put_geometry(trw_buffer *out, const rw_tube *tubes, size_t count, rw_pipeline pipeline,
                     bool is_native);

#endif
