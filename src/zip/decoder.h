// Inflates a deflate stream of any length in a fixed amount of memory, and tells where its blocks end.
//
// Splicing needs those places. zlib tells them, at little over half the speed; libdeflate does not, and needs
// the whole result in memory. This accepts exactly the streams that zlib does, which is what pip reads wheels
// with.
#ifndef PKGRUN_ZIP_DECODER_H
#define PKGRUN_ZIP_DECODER_H

#include "sys/content.h"

// How far back a block can refer, and how many bytes are handed over at once.
enum { DEFLATE_WINDOW = 32 << 10, DECODER_STEP = 256 << 10 };

// A place between two blocks.
typedef struct {
    uint64_t bit;    // in the stream, counted from the low end of its first byte
    uint64_t offset; // in what it inflates to
} Boundary;

typedef struct {
    const Content *source;  // open
    uint64_t start, length; // of the stream in the source; it must end in the last of these bytes
    Consumer take;          // gets the bytes in whole steps, and then the rest, if there is one
    void (*note)(void *context, Boundary boundary); // gets the end of each block but the final one
    void *context;
} Decoding;

typedef enum { DECODED, DECODE_INVALID, DECODE_FAILED } DecodeResult;

// Scratch space for one thread, to be given to free(). NULL if there is no memory.
typedef struct Decoder Decoder;
Decoder *decoder_new(void);
// Fills `error` only for DECODE_FAILED, which means that reading or `take` failed.
DecodeResult decoder_run(Decoder *decoder, const Decoding *decoding, Error *error);

#endif
