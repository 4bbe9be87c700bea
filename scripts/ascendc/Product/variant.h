// The ways of writing one product, for scripts/matmul-object.sh. Each is chosen with -D.
#pragma once

#ifndef BASE
#define BASE -1, -1, -1
#endif
#ifndef CONFIG
#define CONFIG CFG_MDL
#endif
#ifdef CONVERTS_B // the vector cores first turn B into NZ
#define B_FORMAT NZ
#else
#define B_FORMAT ND
#endif
