/* The tap's source file for a program on Box2D 3. tap.cpp includes it, so a C++ program may use either. */
#include <box2d/box2d.h>

#if !defined(B2_IS_NULL)
#error "restep::tap: tap.c is for Box2D 3.0 to 3.2, and this is another version."
#elif defined(BOX2D_DOUBLE_PRECISION)
#error "restep::tap needs a Box2D in single precision."
#else
#include "box2d3/layer.h"
#endif
