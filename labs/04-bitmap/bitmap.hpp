// Lab 4's contracts. In all of them:
//
// - Pointers are device pointers, work is queued on `stream`, and outputs hold arbitrary
//   values on entry.
// - Every array starts on a 16-byte boundary, so you may load a uint4 at a time.
// - A bitmap's size is given in bits, from 0 to wah::kMaxBits. It takes wah::bitmap_words(bits)
//   words: bit i is bit i % 32 of word i / 32, and the unused bits of the last word are zero.
// - Group g is bits 31g to 31g + 30, lowest first. The last group is padded with zeros.
// - Code words that you are given are valid, and cover exactly wah::group_count(bits) groups.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

#include "given/wah.hpp"

// Exercise 1. Writes all wah::group_count(bits) groups: group g to groups[g], with bit 31 clear.
void wah_groups(uint32_t* groups, const uint32_t* bitmap, size_t bits, cudaStream_t stream);

// Exercise 2. Writes the block-local form to `words` and its length to *word_count: every fill is
// as long as it can be without crossing a multiple of wah::kBlockGroups groups. `words` has room
// for wah::group_count(bits) words; those past the length may hold anything afterwards.
void wah_compress_blocks(uint32_t* words, uint32_t* word_count, const uint32_t* bitmap, size_t bits,
                         cudaStream_t stream);

// Exercise 3. Writes every word of the bitmap that `words` stands for, in either form.
void wah_decompress(uint32_t* bitmap, size_t bits, const uint32_t* words, size_t word_count,
                    cudaStream_t stream);

// A compressed bitmap, in either form, with the index that exercise 3 builds.
struct IndexedWah {
  const uint32_t* words;
  const uint32_t* ends;  // ends[i] is the number of groups in words[0] to words[i]
  size_t count;          // of both arrays
};

// Exercise 4. Sets *result to the number of bits that are set in both a and b, which have the same
// number of groups. The work must grow with the number of code words, not of groups.
void wah_count_and(unsigned long long* result, IndexedWah a, IndexedWah b, cudaStream_t stream);

// Lab 6 records exercise 5's functions in a CUDA graph, so they must not wait for the stream.

// Exercise 5. As wah_compress_blocks, but writes the canonical form, in which every fill is as long
// as it can be. Reads the bitmap once, and needs less scratch memory than the bitmap takes.
void wah_compress_fast(uint32_t* words, uint32_t* word_count, const uint32_t* bitmap, size_t bits,
                       cudaStream_t stream);

// Exercise 5. As wah_decompress, with no search in global memory for each word of the bitmap.
void wah_decompress_fast(uint32_t* bitmap, size_t bits, const uint32_t* words, size_t word_count,
                         cudaStream_t stream);
