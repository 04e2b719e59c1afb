// How each function is checked on one input. The marked cases and the parts both use these.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "baseline.hpp"
#include "exercise/cases.hpp"
#include "samples.hpp"

namespace ans {

using warpbook::Case;
using warpbook::Trial;

constexpr size_t kFullSize = size_t{256} << 20;

// One of each precision, and a checksum both present and absent.
constexpr std::array kEveryOption{Options{9, true}, Options{10, false}, Options{11, true}};
constexpr Options kUsualOptions{10, true};

struct Input {
  std::string name;
  Bytes bytes;
  Options options;
  Table frequencies;  // For the exercises that are given a table.

  Archive archive() const { return compress(bytes, frequencies, options); }
};

using Check = void (*)(Trial&, const Input&);

// With `every_symbol`, those that do not occur get slots too, as the format allows.
void run_check(Trial& trial, Check check, const Sample& sample, Options options,
               bool every_symbol = false);

Case at_every_precision(std::string name, Check check, const Sample& sample,
                        std::vector<size_t> sizes);

Case at_one_precision(std::string name, Check check, const Sample& sample,
                      std::vector<size_t> sizes, Options options = kUsualOptions);

// trial.n bytes of exponents, as items of equal length.
Case timed_batch(const std::string& name, size_t item_bytes);

void check_histogram(Trial& trial, const Input& input);
void check_table(Trial& trial, const Input& input);
void check_table_of_large_counts(Trial& trial, const Input& input);
void check_decode(Trial& trial, const Input& input);
void check_encode(Trial& trial, const Input& input);
void check_pack(Trial& trial, const Input& input);
void check_compress(Trial& trial, const Input& input);
void check_decompress(Trial& trial, const Input& input);

// These make their own inputs.
void probe_histogram(Trial& trial);
// Every load gives 0, and that symbol owns all the slots.
void probe_encode(Trial& trial);
void check_capacity(Trial& trial);
void check_usual_bounds(Trial& trial);
void check_large_bounds(Trial& trial);
void check_compress_batch(Trial& trial);
// The options differ from item to item too.
void check_decompress_batch(Trial& trial);

}  // namespace ans
