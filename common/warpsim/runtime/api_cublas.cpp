// cuBLAS's handles and its common calls. The toolkit need not have cuBLAS's headers, so its
// enumerations are plain ints here, with the values that its documentation gives.
#include <library_types.h>

#include <cstring>

#include "warpsim/exec/ops/float_format.hpp"
#include "warpsim/report/text.hpp"
#include "warpsim/runtime/blas.hpp"

using namespace warpsim;
using blas::Factor;
using blas::Job;
using blas::View;
using exec::Type;

namespace {

enum Status : int {
  kSuccess = 0,
  kNotInitialized = 1,
  kInvalidValue = 7,
  kExecutionFailed = 13,
  kNotSupported = 15,
};

constexpr Type kDouble{Type::Kind::kFloat, 64};
constexpr Type kBrainFloat{Type::Kind::kFloat, 16, true};
using exec::kFloat16;
using exec::kFloat32;

struct Handle {
  cudaStream_t stream = nullptr;
  int pointer_mode = 0;  // 1 if factors and results are on the device.
  int math_mode = 0;
  int atomics_mode = 0;
};

std::map<const void*, Handle>& handles() {
  static auto& live = *new std::map<const void*, Handle>;
  return live;
}

// Checks one call's arguments, and queues its work.
struct BlasCall {
  Device& device;
  const char* function;
  Handle& handle;

  void check(bool holds, const std::string& objection) const {
    if (holds) return;
    device.report.add({kind::kLaunch, concat(function, " refuses its arguments: ", objection),
                       host_witness("called by the host"),
                       "cuBLAS stores a matrix column by column, so its leading dimension is at "
                       "least its number of rows, before any transposition."});
    throw ApiError{cudaErrorInvalidConfiguration};
  }

  Type type_of(int data_type) const {
    if (data_type == CUDA_R_32F) return kFloat32;
    if (data_type == CUDA_R_64F) return kDouble;
    if (data_type == CUDA_R_16F) return kFloat16;
    if (data_type == CUDA_R_16BF) return kBrainFloat;
    refuse(device, concat(function, " with integers, complex numbers or 8-bit floats"));
  }

  // Older programs give a cudaDataType in place of a cublasComputeType_t.
  Type factor_type(int compute_type) const {
    if (compute_type == 64 || compute_type == 65) return kFloat16;
    if (compute_type == 70 || compute_type == 71) return kDouble;
    const bool is_single = compute_type == 68 || compute_type == 69 || compute_type >= 74;
    return is_single ? kFloat32 : type_of(compute_type);
  }

  // The sizes are those after the operation, which is 0 for none, or else a transposition.
  View matrix(const char* name, const void* data, Type type, int rows, int columns, int leading,
              int operation = 0) const {
    check(operation >= 0 && operation <= 2, concat("the operation for ", name, " is unknown"));
    check(rows >= 0 && columns >= 0, concat("a size of ", name, " is negative"));
    if (operation != 0) std::swap(rows, columns);
    check(leading >= std::max(rows, 1),
          concat(name, " has ", rows, " rows, but a leading dimension of ", leading));
    const View view{name, address_of(data), type, rows, columns, 1, leading};
    return operation == 0 ? view : view.transposed();
  }

  // With a negative step, the first element is the last in memory.
  static View vector(const char* name, const void* data, Type type, int count, int step) {
    const View view{name, address_of(data), type, std::max(count, 0), 1, step};
    return view.advanced(step < 0 ? (1 - view.rows) * step : 0);
  }

  void check_on_host(const char* name, const void* pointer) const {
    check(pointer != nullptr, concat(name, " is null"));
    const Allocation* buffer = device.memory.holding(address_of(pointer));
    if (buffer == nullptr || buffer->host_can_touch()) return;
    device.report.add({kind::kDevicePointer, concat(function, " is given device memory as ", name),
                       host_witness("called by the host"),
                       "Pass the address of a host variable, or first call cublasSetPointerMode "
                       "with CUBLAS_POINTER_MODE_DEVICE."});
    throw ApiError{cudaErrorInvalidValue};
  }

  Factor factor(const char* name, const void* pointer, Type type) const {
    if (handle.pointer_mode != 0) return {.place = vector(name, pointer, type, 1, 1)};
    check_on_host(name, pointer);
    return {blas::value_at(pointer, type)};
  }

  void queue(const std::function<void(Job&)>& work) const {
    device.queue(handle.stream, function, cudaGraphNodeTypeKernel,
                 [&device = device, function = function, work](StreamNumber stream) {
                   device.memory.notice_host_writes();
                   Job job(device, function);
                   work(job);
                   job.submit(stream);
                 });
  }
};

Status serve(const char* function, const void* handle, const std::function<void(BlasCall)>& body) {
  // cuBLAS has its own status, and leaves cudaGetLastError alone.
  const cudaError_t last_error = HostThread::get().last_error;
  const cudaError_t code = api([&](Device& device) {
    const auto entry = handles().find(handle);
    if (entry != handles().end()) return body({device, function, entry->second});
    device.report.add(
        {kind::kUseAfterFree,
         "a cuBLAS handle is used that has been destroyed, or was never created",
         host_witness(concat("used by ", function)),
         "Call cublasCreate before the first use, and cublasDestroy after the last."});
    throw ApiError{cudaErrorInitializationError};
  });
  HostThread::get().last_error = last_error;
  if (code == cudaErrorInitializationError) return kNotInitialized;
  if (code == cudaErrorInvalidConfiguration) return kInvalidValue;
  if (code == cudaErrorNotSupported) return kNotSupported;
  return code == cudaSuccess ? kSuccess : kExecutionFailed;
}

Status create(void** handle) {
  with_device([&](Device& device) { handles()[*handle = device.new_handle<void*>()] = {}; });
  return kSuccess;
}

Status destroy(const char* function, const void* handle) {
  return serve(function, handle, [&](BlasCall call) {
    call.device.wait_for(call.device.order.everything());
    handles().erase(handle);
  });
}

Status dot(const char* function, const void* handle, Type type, int n, const void* x, int x_step,
           const void* y, int y_step, void* result) {
  return serve(function, handle, [&](BlasCall call) {
    const View row = call.vector("x", x, type, n, x_step).transposed();
    const View column = call.vector("y", y, type, n, y_step);
    if (call.handle.pointer_mode != 0) {
      const View sum = call.vector("result", result, type, 1, 1);
      return call.queue([=](Job& job) { job.multiply({1}, row, column, {0}, sum); });
    }
    call.check_on_host("result", result);
    const StreamNumber stream = call.device.stream_to_wait_for(call.handle.stream, function);
    call.queue([&](Job& job) { blas::set_value(result, type, job.product(row, column)[0]); });
    call.device.wait_for(call.device.order.front(stream));
  });
}

Status axpy(const char* function, const void* handle, Type type, int n, const void* alpha,
            const void* x, int x_step, void* y, int y_step) {
  return serve(function, handle, [&](BlasCall call) {
    const Factor factor = call.factor("alpha", alpha, type);
    const View from = call.vector("x", x, type, n, x_step);
    const View to = call.vector("y", y, type, n, y_step);
    call.queue([=](Job& job) { job.add(factor, from, {1}, to, to); });
  });
}

Status scal(const char* function, const void* handle, Type type, int n, const void* alpha, void* x,
            int step) {
  return serve(function, handle, [&](BlasCall call) {
    const Factor factor = call.factor("alpha", alpha, type);
    const View all = call.vector("x", x, type, step > 0 ? n : 0, step);
    call.queue([=](Job& job) { job.add(factor, all, {0}, all, all); });
  });
}

// One matrix, or the first of a batch.
struct Given {
  const void* data;
  int data_type;
  int leading;
  int operation = 0;
  long long stride = 0;
};

Status gemv(const char* function, const void* handle, int m, int n, const void* alpha, Given a,
            const void* x, int x_step, const void* beta, void* y, int y_step) {
  return serve(function, handle, [&](BlasCall call) {
    const Type type = call.type_of(a.data_type);
    if (a.operation != 0) std::swap(m, n);
    const View matrix = call.matrix("A", a.data, type, m, n, a.leading, a.operation);
    call.check(x_step != 0 && y_step != 0, "the step between a vector's elements is 0");
    const View from = call.vector("x", x, type, n, x_step);
    const View to = call.vector("y", y, type, n == 0 ? 0 : m, y_step);
    call.queue([=, first = call.factor("alpha", alpha, type),
                second = call.factor("beta", beta, type)](Job& job) {
      job.multiply(first, matrix, from, second, to);
    });
  });
}

View view_of(const BlasCall& call, const char* name, Given given, int rows, int columns) {
  return call.matrix(name, given.data, call.type_of(given.data_type), rows, columns, given.leading,
                     given.operation);
}

Status geam(const char* function, const void* handle, int m, int n, const void* alpha, Given a,
            const void* beta, Given b, Given c) {
  return serve(function, handle, [&](BlasCall call) {
    for (const Given input : {a, b}) {
      call.check(input.data != c.data || (input.operation == 0 && input.leading == c.leading),
                 "C is also an input, but transposed or with another leading dimension");
    }
    const View sum = view_of(call, "C", c, m, n);
    call.queue([=, first = call.factor("alpha", alpha, sum.type),
                second = call.factor("beta", beta, sum.type), left = view_of(call, "A", a, m, n),
                right = view_of(call, "B", b, m, n)](Job& job) {
      job.add(first, left, second, right, sum);
    });
  });
}

Status gemm(const char* function, const void* handle, int m, int n, int k, const void* alpha,
            Given a, Given b, const void* beta, Given c, int compute_type, int count) {
  return serve(function, handle, [&](BlasCall call) {
    const View left = view_of(call, "A", a, m, k);
    const View right = view_of(call, "B", b, k, n);
    const View sum = view_of(call, "C", c, m, n);
    call.check(count >= 0, "the size of the batch is negative");
    const Type type = call.factor_type(compute_type);
    call.queue([=, first = call.factor("alpha", alpha, type),
                second = call.factor("beta", beta, type)](Job& job) {
      for (int i = 0; i < count; ++i) {
        job.multiply(first, left.advanced(i * a.stride), right.advanced(i * b.stride), second,
                     sum.advanced(i * c.stride));
      }
    });
  });
}

// cublasSetVector and its kin, which are copies of rows under other names.
Status copy(void* to, int to_step, const void* from, int from_step, int run, int runs, int size,
            cudaMemcpyKind kind, std::optional<cudaStream_t> stream = {}) {
  if (run < 0 || runs < 0 || size <= 0 || to_step <= 0 || from_step <= 0) return kInvalidValue;
  const size_t bytes = size;
  const cudaError_t code =
      stream ? cudaMemcpy2DAsync(to, to_step * bytes, from, from_step * bytes, run * bytes, runs,
                                 kind, *stream)
             : cudaMemcpy2D(to, to_step * bytes, from, from_step * bytes, run * bytes, runs, kind);
  return code == cudaSuccess ? kSuccess : kExecutionFailed;
}

}  // namespace

#define WARPSIM_BLAS extern "C" __attribute__((visibility("default"))) Status

WARPSIM_BLAS cublasCreate_v2(void** handle) {
  return create(handle);
}
WARPSIM_BLAS cublasDestroy_v2(void* handle) {
  return destroy("cublasDestroy", handle);
}
WARPSIM_BLAS cublasLtCreate(void** handle) {
  return create(handle);
}
WARPSIM_BLAS cublasLtDestroy(void* handle) {
  return destroy("cublasLtDestroy", handle);
}
WARPSIM_BLAS cublasSetWorkspace_v2(void* handle, void* /*workspace*/, size_t /*bytes*/) {
  return serve("cublasSetWorkspace", handle, [](BlasCall /*call*/) {});
}

#define WARPSIM_BLAS_SETTING(Name, suffix, member)                                          \
  WARPSIM_BLAS cublasSet##Name##suffix(void* handle, decltype(Handle::member) value) {      \
    return serve("cublasSet" #Name, handle, [&](BlasCall c) { c.handle.member = value; });  \
  }                                                                                         \
  WARPSIM_BLAS cublasGet##Name##suffix(void* handle, decltype(Handle::member)* value) {     \
    return serve("cublasGet" #Name, handle, [&](BlasCall c) { *value = c.handle.member; }); \
  }
WARPSIM_BLAS_SETTING(Stream, _v2, stream)
WARPSIM_BLAS_SETTING(PointerMode, _v2, pointer_mode)
WARPSIM_BLAS_SETTING(MathMode, , math_mode)
WARPSIM_BLAS_SETTING(AtomicsMode, , atomics_mode)

#define WARPSIM_BLAS_COPIES(Verb, kind)                                                            \
  WARPSIM_BLAS cublas##Verb##Vector(int n, int size, const void* x, int incx, void* y, int incy) { \
    return copy(y, incy, x, incx, 1, n, size, kind);                                               \
  }                                                                                                \
  WARPSIM_BLAS cublas##Verb##VectorAsync(int n, int size, const void* x, int incx, void* y,        \
                                         int incy, cudaStream_t stream) {                          \
    return copy(y, incy, x, incx, 1, n, size, kind, stream);                                       \
  }                                                                                                \
  WARPSIM_BLAS cublas##Verb##Matrix(int rows, int columns, int size, const void* a, int lda,       \
                                    void* b, int ldb) {                                            \
    return copy(b, ldb, a, lda, rows, columns, size, kind);                                        \
  }                                                                                                \
  WARPSIM_BLAS cublas##Verb##MatrixAsync(int rows, int columns, int size, const void* a, int lda,  \
                                         void* b, int ldb, cudaStream_t stream) {                  \
    return copy(b, ldb, a, lda, rows, columns, size, kind, stream);                                \
  }
WARPSIM_BLAS_COPIES(Set, cudaMemcpyHostToDevice)
WARPSIM_BLAS_COPIES(Get, cudaMemcpyDeviceToHost)

// L is the letter that cuBLAS gives the type.
#define WARPSIM_BLAS_VECTORS(L, type, data_type)                                                   \
  WARPSIM_BLAS cublas##L##dot_v2(void* handle, int n, const void* x, int incx, const void* y,      \
                                 int incy, void* result) {                                         \
    return dot("cublas" #L "dot", handle, type, n, x, incx, y, incy, result);                      \
  }                                                                                                \
  WARPSIM_BLAS cublas##L##axpy_v2(void* handle, int n, const void* alpha, const void* x, int incx, \
                                  void* y, int incy) {                                             \
    return axpy("cublas" #L "axpy", handle, type, n, alpha, x, incx, y, incy);                     \
  }                                                                                                \
  WARPSIM_BLAS cublas##L##scal_v2(void* handle, int n, const void* alpha, void* x, int incx) {     \
    return scal("cublas" #L "scal", handle, type, n, alpha, x, incx);                              \
  }                                                                                                \
  WARPSIM_BLAS cublas##L##gemv_v2(void* handle, int trans, int m, int n, const void* alpha,        \
                                  const void* a, int lda, const void* x, int incx,                 \
                                  const void* beta, void* y, int incy) {                           \
    return gemv("cublas" #L "gemv", handle, m, n, alpha, {a, data_type, lda, trans}, x, incx,      \
                beta, y, incy);                                                                    \
  }                                                                                                \
  WARPSIM_BLAS cublas##L##geam(void* handle, int transa, int transb, int m, int n,                 \
                               const void* alpha, const void* a, int lda, const void* beta,        \
                               const void* b, int ldb, void* c, int ldc) {                         \
    return geam("cublas" #L "geam", handle, m, n, alpha, {a, data_type, lda, transa}, beta,        \
                {b, data_type, ldb, transb}, {c, data_type, ldc});                                 \
  }
WARPSIM_BLAS_VECTORS(S, kFloat32, CUDA_R_32F)
WARPSIM_BLAS_VECTORS(D, kDouble, CUDA_R_64F)

#define WARPSIM_BLAS_PRODUCTS(L, suffix, data_type)                                                \
  WARPSIM_BLAS cublas##L##gemm##suffix(void* handle, int transa, int transb, int m, int n, int k,  \
                                       const void* alpha, const void* a, int lda, const void* b,   \
                                       int ldb, const void* beta, void* c, int ldc) {              \
    return gemm("cublas" #L "gemm", handle, m, n, k, alpha, {a, data_type, lda, transa},           \
                {b, data_type, ldb, transb}, beta, {c, data_type, ldc}, data_type, 1);             \
  }                                                                                                \
  WARPSIM_BLAS cublas##L##gemmStridedBatched(                                                      \
      void* handle, int transa, int transb, int m, int n, int k, const void* alpha, const void* a, \
      int lda, long long a_stride, const void* b, int ldb, long long b_stride, const void* beta,   \
      void* c, int ldc, long long c_stride, int count) {                                           \
    return gemm(__func__, handle, m, n, k, alpha, {a, data_type, lda, transa, a_stride},           \
                {b, data_type, ldb, transb, b_stride}, beta, {c, data_type, ldc, 0, c_stride},     \
                data_type, count);                                                                 \
  }
WARPSIM_BLAS_PRODUCTS(S, _v2, CUDA_R_32F)
WARPSIM_BLAS_PRODUCTS(D, _v2, CUDA_R_64F)
WARPSIM_BLAS_PRODUCTS(H, , CUDA_R_16F)

WARPSIM_BLAS cublasGemmEx(void* handle, int transa, int transb, int m, int n, int k,
                          const void* alpha, const void* a, int a_type, int lda, const void* b,
                          int b_type, int ldb, const void* beta, void* c, int c_type, int ldc,
                          int compute_type, int /*algorithm*/) {
  return gemm(__func__, handle, m, n, k, alpha, {a, a_type, lda, transa}, {b, b_type, ldb, transb},
              beta, {c, c_type, ldc}, compute_type, 1);
}

WARPSIM_BLAS cublasGemmStridedBatchedEx(void* handle, int transa, int transb, int m, int n, int k,
                                        const void* alpha, const void* a, int a_type, int lda,
                                        long long a_stride, const void* b, int b_type, int ldb,
                                        long long b_stride, const void* beta, void* c, int c_type,
                                        int ldc, long long c_stride, int count, int compute_type,
                                        int /*algorithm*/) {
  return gemm(__func__, handle, m, n, k, alpha, {a, a_type, lda, transa, a_stride},
              {b, b_type, ldb, transb, b_stride}, beta, {c, c_type, ldc, 0, c_stride}, compute_type,
              count);
}
