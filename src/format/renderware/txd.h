// RenderWare's texture dictionary, as the models that draw on it see it.

#ifndef TRW_FORMAT_RENDERWARE_TXD_H
#define TRW_FORMAT_RENDERWARE_TXD_H

#include "tree/format.h"

extern const trw_format trw_format_renderware_txd;

#endif
