/* Code generated from bindings/table by ./dev generate. DO NOT EDIT. */

/* Pullback: the gradient kernels of a deep-learning framework, on DLPack tensors.
 *
 * What holds for every op
 *   Arguments  come in the order: context, inputs, settings, flags, outputs.
 *   Inputs     are any valid DLTensor: NULL, zero or negative strides, a byte offset, element
 *              alignment only, rank 0, or empty with NULL data.
 *   Outputs    belong to the caller and may be strided. A NULL output is not computed. An output
 *              may share no element with itself or another argument, unless its op says so.
 *   Devices    Host tensors run on the CPU; kDLExtDev (12) and kDLAscend (21) tensors on an NPU.
 *              Counts, lengths and resets may always be on the host.
 *   Ownership  Tensors are borrowed. On an NPU their data must live until the stream has run.
 *   Threads    Any number may call at once, on one context or several.
 *   Returns    NULL on success, otherwise an error for the caller to pass to pbk_error_destroy.
 *              A refused call writes nothing. The library never aborts or throws, and prints only
 *              under PULLBACK_VERBOSE=1.
 *
 * pbk_<op>_infer takes an op's inputs, whose data may be NULL, and describes the outputs to
 * allocate. A NULL spec is skipped. NULL options mean the defaults, which the _INIT macro holds.
 *
 * Versions: the minor version rises when a symbol, a flag or a trailing option is added. Nothing
 * that was released changes its meaning, number or layout within libpullback.so.1. */
#ifndef PULLBACK_PULLBACK_H_
#define PULLBACK_PULLBACK_H_

#include <dlpack/dlpack.h>
#include <stddef.h>
#include <stdint.h>

#define PBK_VERSION_MAJOR 1
#define PBK_VERSION_MINOR 1
#define PBK_VERSION_PATCH 0

#ifndef PBK_API
#if defined(__GNUC__) && !defined(_WIN32)
#define PBK_API __attribute__((visibility("default")))
#else
#define PBK_API
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The release of the loaded library, as "major.minor.patch". The string is static. */
PBK_API const char* pbk_version(void);

/* ---- Errors ---------------------------------------------------------------------------------- */

typedef struct pbk_error pbk_error;

typedef enum pbk_code {
  PBK_OK = 0,
  PBK_INVALID_ARGUMENT = 1,
  PBK_UNSUPPORTED = 2, /* A sound request that this library or device cannot serve. */
  PBK_OUT_OF_MEMORY = 3,
  PBK_DEVICE_UNAVAILABLE = 4,
  PBK_DEVICE_FAILURE = 5,
  PBK_INTERNAL = 6,
  PBK_FILE_ERROR = 7 /* The system would not open, read or write a file. */
} pbk_code;

/* PBK_OK for NULL. */
PBK_API pbk_code pbk_error_code(const pbk_error* error);

/* "op: argument, what came, what was expected". Lives as long as the error; "" for NULL. */
PBK_API const char* pbk_error_message(const pbk_error* error);

/* The system's errno for a PBK_FILE_ERROR, such as ENOENT; otherwise 0. */
PBK_API int32_t pbk_error_errno(const pbk_error* error);

/* Like every destroy call, accepts NULL. Handles may be destroyed in any order. */
PBK_API void pbk_error_destroy(pbk_error* error);

/* ---- Contexts -------------------------------------------------------------------------------- */

/* Immutable settings, and the scratch memory that calls reuse. */
typedef struct pbk_context pbk_context;

/* A host's own threads, lent to the library. It calls task(closure, i) once for each i in
 * [0, count), on any threads and in any order, even serially, and returns when all have. */
typedef void (*pbk_task)(void* closure, int32_t index);
typedef void (*pbk_parallel_for)(void* host_data, int32_t count, pbk_task task, void* closure);

/* What becomes of an op on NPU tensors that CANN cannot run. */
typedef enum pbk_fallback {
  PBK_FALLBACK_ALLOW = 0, /* It makes a round trip through the CPU kernel. */
  PBK_FALLBACK_FORBID = 1 /* It fails with PBK_UNSUPPORTED. */
} pbk_fallback;

/* Option structs grow only at the end. struct_size is the end of the caller's last field; start
 * from the _INIT macro, which sets it. */
typedef struct pbk_context_options {
  size_t struct_size;
  int32_t threads;    /* 0: PULLBACK_NUM_THREADS, else the CPU affinity and cgroup quota. */
  int32_t fallback;   /* A pbk_fallback. */
  int32_t npu_device; /* The one NPU that this context serves. Untouched until it is used. */
  void* npu_stream;   /* A borrowed aclrtStream of that device. NULL: the context makes its own. */
  pbk_parallel_for parallel_for; /* NULL: the library's thread pool. */
  void* parallel_for_data;       /* Its host_data; must outlive the context. */
} pbk_context_options;

#define PBK_CONTEXT_OPTIONS_SIZE (offsetof(pbk_context_options, parallel_for_data) + sizeof(void*))
#define PBK_CONTEXT_OPTIONS_INIT \
  {PBK_CONTEXT_OPTIONS_SIZE, 0, PBK_FALLBACK_ALLOW, 0, NULL, NULL, NULL}

/* options may be NULL. The PULLBACK_* environment variables are read here. */
PBK_API pbk_error* pbk_context_create(const pbk_context_options* options, pbk_context** out);

/* No call may be running on the context. The thread pool ends with the last context. */
PBK_API void pbk_context_destroy(pbk_context* context);

/* The most threads that one call uses; 0 for NULL. */
PBK_API int32_t pbk_context_threads(const pbk_context* context);

/* The instruction set of the CPU kernels: "baseline", "avx2", "avx512" or "neon"; "" for NULL.
 * PULLBACK_ISA takes the same names, as a cap. The string is static. */
PBK_API const char* pbk_context_isa(const pbk_context* context);

/* Returns to the system the context's idle scratch memory, and the process-wide cache of blocks
 * that destroyed tensors left behind. On the host, both are bounded anyway. Waits for NPU work. */
PBK_API pbk_error* pbk_context_release_memory(pbk_context* context);

/* ---- Ascend NPUs -----------------------------------------------------------------------------
 * CANN is loaded on first use, which needs Linux and a dynamically linked program. This back end
 * has run only against a stand-in for CANN, never on hardware. An op on NPU tensors returns once
 * its work is queued on the context's stream. */

/* The number of NPUs, their chip (a static string such as "Ascend910B3"), and CANN's version as
 * major * 10^7 + minor * 10^5 + patch * 10^3, or 0 if it does not say; a beta gives the number of
 * a release. Each may be NULL. Without CANN or a device, the error says what is missing. */
PBK_API pbk_error* pbk_npu_query(int32_t* count, const char** chip, int32_t* cann_version);

/* Waits for the context's queued NPU work, if any. A fault in a kernel surfaces here. */
PBK_API pbk_error* pbk_context_synchronize(pbk_context* context);

/* How a call on NPU tensors ran. PULLBACK_VERBOSE=1 logs why. */
typedef enum pbk_tier {
  PBK_TIER_DEDICATED = 0, /* By CANN's operator for that op. */
  PBK_TIER_COMPOSED = 1,  /* By other operators on the device, or with their help. */
  PBK_TIER_ROUND_TRIP = 2 /* By the CPU kernel, on copies of the tensors. */
} pbk_tier;

/* How many of the context's calls have run in that pbk_tier; 0 for NULL or an unknown tier. */
PBK_API int64_t pbk_context_npu_calls(const pbk_context* context, int32_t tier);

/* ---- Tensors --------------------------------------------------------------------------------- */

#define PBK_MAX_RANK 32

/* A tensor to allocate. The strides count elements and leave no gaps. They are row-major unless
 * the op says otherwise, and only advice: an op accepts an output of any strides. */
typedef struct pbk_tensor_spec {
  DLDevice device;
  DLDataType dtype;
  int32_t ndim;
  int64_t shape[PBK_MAX_RANK];
  int64_t strides[PBK_MAX_RANK];
} pbk_tensor_spec;

/* A share in memory that the library allocated or imported. */
typedef struct pbk_tensor pbk_tensor;

/* Allocates uninitialised memory on the spec's device, whichever NPU the context serves, aligned
 * to 64 bytes. Strides that are all 0 mean row-major. */
PBK_API pbk_error* pbk_tensor_create(pbk_context* context, const pbk_tensor_spec* spec,
                                     pbk_tensor** out);

/* The memory is freed once every export is deleted too, and its queued work has run. */
PBK_API void pbk_tensor_destroy(pbk_tensor* tensor);

/* The tensor as an argument for ops, with explicit strides. Lives as long as the handle. */
PBK_API const DLTensor* pbk_tensor_view(const pbk_tensor* tensor);

/* Nonzero if it was imported with DLPACK_FLAG_BITMASK_READ_ONLY, and so must not be an output. */
PBK_API int32_t pbk_tensor_is_read_only(const pbk_tensor* tensor);

/* Take over `managed` and run its deleter when done. After an error it is still the caller's. */
PBK_API pbk_error* pbk_tensor_import(DLManagedTensorVersioned* managed, pbk_tensor** out);
PBK_API pbk_error* pbk_tensor_import_legacy(DLManagedTensor* managed, pbk_tensor** out);

/* Share the memory, without a copy, until the receiver runs the deleter of *out. The legacy form
 * cannot say read-only, and so refuses such a tensor. */
PBK_API pbk_error* pbk_tensor_export(const pbk_tensor* tensor, DLManagedTensorVersioned** out);
PBK_API pbk_error* pbk_tensor_export_legacy(const pbk_tensor* tensor, DLManagedTensor** out);

/* Copies between two tensors of one shape and dtype, whatever their strides, on one device or
 * between the host and an NPU. A host source is free again, and a host destination written, when
 * the call returns. */
PBK_API pbk_error* pbk_copy(pbk_context* context, const DLTensor* source, uint32_t flags,
                            const DLTensor* destination);

#ifndef SWIG
/* A row-major host tensor over a plain array, such as pbk_host_tensor(x, kDLFloat, 32, 2, shape).
 * It borrows both `data` and `shape`. */
static inline DLTensor pbk_host_tensor(const void* data, DLDataTypeCode code, uint8_t bits,
                                       int32_t ndim, const int64_t* shape) {
  DLTensor tensor = {(void*)data,     {kDLCPU, 0}, ndim, {(uint8_t)code, bits, 1},
                     (int64_t*)shape, NULL,        0};
  return tensor;
}
#endif

/* The flag that adds gradients to what the outputs hold. An op that does not name it takes 0. */
#define PBK_ACCUMULATE 1U

/* An option with a size for each spatial axis, or one for them all: a stride of 2 is {1, {2}}. A
 * count of 0 means the option's default. */
typedef struct pbk_sizes {
  size_t count;
  int64_t values[2];
} pbk_sizes;

/* ---- activation ------------------------------------------------------------------------------
 * Activation functions of a float tensor, element by element, and their gradients. */

/* Which function an activation is. Each is PyTorch's, with its default options. */
typedef enum pbk_activation_kind {
  PBK_ACTIVATION_RELU = 0,
  PBK_ACTIVATION_LEAKY_RELU = 1,
  PBK_ACTIVATION_GELU = 2,
  PBK_ACTIVATION_GELU_TANH = 3,
  PBK_ACTIVATION_SILU = 4,
  PBK_ACTIVATION_SIGMOID = 5,
  PBK_ACTIVATION_TANH = 6,
  PBK_ACTIVATION_SOFTPLUS = 7,
  PBK_ACTIVATION_SQRT = 8
} pbk_activation_kind;

typedef struct pbk_activation_options {
  size_t struct_size;
  double slope; /* The slope of a leaky ReLU below zero. The other kinds ignore it. */
} pbk_activation_options;

#define PBK_ACTIVATION_OPTIONS_SIZE (offsetof(pbk_activation_options, slope) + sizeof(double))
#define PBK_ACTIVATION_OPTIONS_INIT {PBK_ACTIVATION_OPTIONS_SIZE, 0.01}

/* Sets y to the function kind of each element of x. A new result has the memory order of x,
 * except in Go. y may be x itself.
 *   kind  A pbk_activation_kind. */
PBK_API pbk_error* pbk_activation(pbk_context* context, const DLTensor* x, int32_t kind,
                                  const pbk_activation_options* options, uint32_t flags,
                                  const DLTensor* y);
PBK_API pbk_error* pbk_activation_infer(pbk_context* context, const DLTensor* x, int32_t kind,
                                        const pbk_activation_options* options, pbk_tensor_spec* y);

/* Sets grad_x to the gradient of the forward's x. grad_x may be grad or x itself.
 *   grad  The gradient of y.
 *   x     The forward's input, not its result.
 *   kind  A pbk_activation_kind. */
PBK_API pbk_error* pbk_activation_backward(pbk_context* context, const DLTensor* grad,
                                           const DLTensor* x, int32_t kind,
                                           const pbk_activation_options* options, uint32_t flags,
                                           const DLTensor* grad_x);
PBK_API pbk_error* pbk_activation_backward_infer(pbk_context* context, const DLTensor* grad,
                                                 const DLTensor* x, int32_t kind,
                                                 const pbk_activation_options* options,
                                                 pbk_tensor_spec* grad_x);

/* ---- arithmetic ------------------------------------------------------------------------------
 * Sums and products of float tensors that broadcast by NumPy's rules, the backward of a
 * broadcast, and a change of dtype. */

typedef struct pbk_add_options {
  size_t struct_size;
  double alpha; /* The factor of b: -1 subtracts. */
} pbk_add_options;

#define PBK_ADD_OPTIONS_SIZE (offsetof(pbk_add_options, alpha) + sizeof(double))
#define PBK_ADD_OPTIONS_INIT {PBK_ADD_OPTIONS_SIZE, 1.0}

/* Sets out to a + alpha * b. out may be a or b itself.
 *   b  It has the dtype of a, unless its rank is 0. A number is a float64 host tensor of rank 0. */
PBK_API pbk_error* pbk_add(pbk_context* context, const DLTensor* a, const DLTensor* b,
                           const pbk_add_options* options, uint32_t flags, const DLTensor* out);
PBK_API pbk_error* pbk_add_infer(pbk_context* context, const DLTensor* a, const DLTensor* b,
                                 const pbk_add_options* options, pbk_tensor_spec* out);

/* Sets out to a * b, element by element. out may be a or b itself.
 *   b  It has the dtype of a, unless its rank is 0. A number is a float64 host tensor of rank 0. */
PBK_API pbk_error* pbk_multiply(pbk_context* context, const DLTensor* a, const DLTensor* b,
                                uint32_t flags, const DLTensor* out);
PBK_API pbk_error* pbk_multiply_infer(pbk_context* context, const DLTensor* a, const DLTensor* b,
                                      pbk_tensor_spec* out);

/* Sets out to the sum of x over the axes that shape lacks, or has with size 1. Takes
 * PBK_ACCUMULATE. That is the backward of a broadcast from shape. The sums of a 16-bit x may be
 * written into a float32 tensor. */
PBK_API pbk_error* pbk_sum_to(pbk_context* context, const DLTensor* x, const int64_t* shape,
                              size_t shape_rank, uint32_t flags, const DLTensor* out);
PBK_API pbk_error* pbk_sum_to_infer(pbk_context* context, const DLTensor* x, const int64_t* shape,
                                    size_t shape_rank, pbk_tensor_spec* out);

/* Sets y to a copy of x in a float dtype. A new result has the memory order of x, except in Go.
 * y may be x itself.
 *   x  Floats, integers or bools. */
PBK_API pbk_error* pbk_cast(pbk_context* context, const DLTensor* x, DLDataType dtype,
                            uint32_t flags, const DLTensor* y);
PBK_API pbk_error* pbk_cast_infer(pbk_context* context, const DLTensor* x, DLDataType dtype,
                                  pbk_tensor_spec* y);

/* ---- avg_pool --------------------------------------------------------------------------------
 * The mean of each window of a float tensor [N, C, L] or [N, C, H, W], and its gradient. */

typedef struct pbk_avg_pool_options {
  size_t struct_size;
  pbk_sizes stride;          /* The distance between windows, kernel_size by default. */
  pbk_sizes padding;         /* The zeros on each side of the input, none by default. */
  int32_t ceil_mode;         /* Whether to keep a last window that overhangs the padding. */
  int32_t count_include_pad; /* Whether the padding counts towards a mean's divisor. */
} pbk_avg_pool_options;

#define PBK_AVG_POOL_OPTIONS_SIZE \
  (offsetof(pbk_avg_pool_options, count_include_pad) + sizeof(int32_t))
#define PBK_AVG_POOL_OPTIONS_INIT {PBK_AVG_POOL_OPTIONS_SIZE, {0, {0, 0}}, {0, {0, 0}}, 0, 1}

/* Sets y to the mean of each window. A new result has the memory order of x, except in Go.
 *   kernel_size  The size of a window along each spatial axis, or one number for all. */
PBK_API pbk_error* pbk_avg_pool(pbk_context* context, const DLTensor* x, const int64_t* kernel_size,
                                size_t kernel_size_rank, const pbk_avg_pool_options* options,
                                uint32_t flags, const DLTensor* y);
PBK_API pbk_error* pbk_avg_pool_infer(pbk_context* context, const DLTensor* x,
                                      const int64_t* kernel_size, size_t kernel_size_rank,
                                      const pbk_avg_pool_options* options, pbk_tensor_spec* y);

/* Sets grad_x to the gradient of the forward's x.
 *   grad         The gradient of y.
 *   input_shape  The shape of x.
 *   kernel_size  The forward's. */
PBK_API pbk_error* pbk_avg_pool_backward(pbk_context* context, const DLTensor* grad,
                                         const int64_t* input_shape, size_t input_rank,
                                         const int64_t* kernel_size, size_t kernel_size_rank,
                                         const pbk_avg_pool_options* options, uint32_t flags,
                                         const DLTensor* grad_x);
PBK_API pbk_error* pbk_avg_pool_backward_infer(pbk_context* context, const DLTensor* grad,
                                               const int64_t* input_shape, size_t input_rank,
                                               const int64_t* kernel_size, size_t kernel_size_rank,
                                               const pbk_avg_pool_options* options,
                                               pbk_tensor_spec* grad_x);

/* ---- batch_norm ------------------------------------------------------------------------------
 * Batch normalisation: whole for one process, and in five steps for ranks that share a batch. x
 * is [N, C, ...] in any memory layout. Per-channel tensors are [C], each of any float dtype.
 * Statistics are allocated as float32, or as float64 for float64 input. counts holds each rank's
 * N times its spatial size, as integers or as floats that are whole numbers. */

typedef struct pbk_batch_norm_options {
  size_t struct_size;
  int32_t training; /* Whether to normalise by the statistics of x, or else by the running ones. */
  double momentum;  /* The weight of the new statistics in the running ones. */
  double eps;       /* Added to the variance. */
} pbk_batch_norm_options;

#define PBK_BATCH_NORM_OPTIONS_SIZE (offsetof(pbk_batch_norm_options, eps) + sizeof(double))
#define PBK_BATCH_NORM_OPTIONS_INIT {PBK_BATCH_NORM_OPTIONS_SIZE, 0, 0.1, 1e-05}

/* Sets y, mean and invstd to x normalised in each channel, and the statistics that were used. A
 * new y has the memory order of x, except in Go. running_mean, running_var, weight and bias may
 * be NULL.
 *   running_mean  Moved in place toward the mean of x in training, and otherwise required.
 *   running_var   Likewise, toward the unbiased variance.
 *   y             (x - mean) * invstd * weight + bias
 *   invstd        1 / sqrt(variance + eps) */
PBK_API pbk_error* pbk_batch_norm(pbk_context* context, const DLTensor* x, const DLTensor* weight,
                                  const DLTensor* bias, const pbk_batch_norm_options* options,
                                  uint32_t flags, const DLTensor* running_mean,
                                  const DLTensor* running_var, const DLTensor* y,
                                  const DLTensor* mean, const DLTensor* invstd);
PBK_API pbk_error* pbk_batch_norm_infer(pbk_context* context, const DLTensor* x,
                                        const DLTensor* weight, const DLTensor* bias,
                                        const pbk_batch_norm_options* options,
                                        const DLTensor* running_mean, const DLTensor* running_var,
                                        pbk_tensor_spec* y, pbk_tensor_spec* mean,
                                        pbk_tensor_spec* invstd);

/* Sets grad_x, grad_weight and grad_bias to the gradients of x, the weight and the bias.
 * PBK_ACCUMULATE applies to grad_weight and grad_bias. mean and invstd are the forward's
 * results, and training is its option. The gradients of 16-bit parameters may be written into
 * float32 tensors. weight may be NULL. Without weight there is no grad_weight. */
PBK_API pbk_error* pbk_batch_norm_backward(pbk_context* context, const DLTensor* grad,
                                           const DLTensor* x, const DLTensor* mean,
                                           const DLTensor* invstd, const DLTensor* weight,
                                           int32_t training, uint32_t flags, const DLTensor* grad_x,
                                           const DLTensor* grad_weight, const DLTensor* grad_bias);
PBK_API pbk_error* pbk_batch_norm_backward_infer(pbk_context* context, const DLTensor* grad,
                                                 const DLTensor* x, const DLTensor* mean,
                                                 const DLTensor* invstd, const DLTensor* weight,
                                                 int32_t training, pbk_tensor_spec* grad_x,
                                                 pbk_tensor_spec* grad_weight,
                                                 pbk_tensor_spec* grad_bias);

/* Sets mean and invstd to this rank's statistics of each channel. Both are 0 for an empty x.
 *   mean    The mean.
 *   invstd  1 / sqrt(biased variance + eps) */
PBK_API pbk_error* pbk_batch_norm_stats(pbk_context* context, const DLTensor* x, double eps,
                                        uint32_t flags, const DLTensor* mean,
                                        const DLTensor* invstd);
PBK_API pbk_error* pbk_batch_norm_stats_infer(pbk_context* context, const DLTensor* x,
                                              pbk_tensor_spec* mean, pbk_tensor_spec* invstd);

/* Sets global_mean and global_invstd to the statistics of the whole batch, merged from those of
 * R ranks. running_mean and running_var may be NULL.
 *   mean          [R, C], or [C] for one rank.
 *   invstd        Like mean.
 *   counts        [R]. Ranks of count 0 are ignored.
 *   momentum      The weight of the new statistics in the running ones.
 *   eps           What invstd was computed with.
 *   running_mean  Moved in place toward the mean.
 *   running_var   Moved in place toward the unbiased variance. */
PBK_API pbk_error* pbk_batch_norm_gather_stats_with_counts(
    pbk_context* context, const DLTensor* mean, const DLTensor* invstd, const DLTensor* counts,
    double momentum, double eps, uint32_t flags, const DLTensor* running_mean,
    const DLTensor* running_var, const DLTensor* global_mean, const DLTensor* global_invstd);
PBK_API pbk_error* pbk_batch_norm_gather_stats_with_counts_infer(
    pbk_context* context, const DLTensor* mean, const DLTensor* invstd, const DLTensor* counts,
    pbk_tensor_spec* global_mean, pbk_tensor_spec* global_invstd);

/* Sets out to (x - mean) * invstd * weight + bias. A new result has the memory order of x,
 * except in Go. weight and bias may be NULL. */
PBK_API pbk_error* pbk_batch_norm_elemt(pbk_context* context, const DLTensor* x,
                                        const DLTensor* weight, const DLTensor* bias,
                                        const DLTensor* mean, const DLTensor* invstd,
                                        uint32_t flags, const DLTensor* out);
PBK_API pbk_error* pbk_batch_norm_elemt_infer(pbk_context* context, const DLTensor* x,
                                              pbk_tensor_spec* out);

/* Sets sum_dy, sum_dy_xmu, grad_weight and grad_bias to this rank's sums for each channel. As in
 * torch_npu, they are allocated as float16 when x and mean both are.
 *   sum_dy       sum(grad)
 *   sum_dy_xmu   sum(grad * (x - mean))
 *   grad_weight  sum_dy_xmu * invstd
 *   grad_bias    The same as sum_dy. */
PBK_API pbk_error* pbk_batch_norm_backward_reduce(
    pbk_context* context, const DLTensor* grad, const DLTensor* x, const DLTensor* mean,
    const DLTensor* invstd, uint32_t flags, const DLTensor* sum_dy, const DLTensor* sum_dy_xmu,
    const DLTensor* grad_weight, const DLTensor* grad_bias);
/* One spec serves every output. */
PBK_API pbk_error* pbk_batch_norm_backward_reduce_infer(pbk_context* context, const DLTensor* x,
                                                        const DLTensor* mean,
                                                        pbk_tensor_spec* sums);

/* Sets grad_x to the gradient of x. sum_dy and sum_dy_xmu are added up over all ranks. A new
 * result has the memory order of x, except in Go. weight may be NULL. */
PBK_API pbk_error* pbk_batch_norm_backward_elemt(pbk_context* context, const DLTensor* grad,
                                                 const DLTensor* x, const DLTensor* mean,
                                                 const DLTensor* invstd, const DLTensor* weight,
                                                 const DLTensor* sum_dy, const DLTensor* sum_dy_xmu,
                                                 const DLTensor* counts, uint32_t flags,
                                                 const DLTensor* grad_x);
PBK_API pbk_error* pbk_batch_norm_backward_elemt_infer(pbk_context* context, const DLTensor* x,
                                                       pbk_tensor_spec* grad_x);

/* ---- confusion_transpose ---------------------------------------------------------------------
 * A permutation and a reshape in one pass, on any whole-byte dtype, and its gradient. */

/* Sets out to a copy of x, permuted and reshaped. That is x.permute(perm).reshape(shape) if
 * transpose_first, and otherwise x.reshape(shape).permute(perm). Axes may be negative, and one
 * size may be -1. */
PBK_API pbk_error* pbk_confusion_transpose(pbk_context* context, const DLTensor* x,
                                           const int64_t* perm, size_t perm_rank,
                                           const int64_t* shape, size_t shape_rank,
                                           int32_t transpose_first, uint32_t flags,
                                           const DLTensor* out);
PBK_API pbk_error* pbk_confusion_transpose_infer(pbk_context* context, const DLTensor* x,
                                                 const int64_t* perm, size_t perm_rank,
                                                 const int64_t* shape, size_t shape_rank,
                                                 int32_t transpose_first, pbk_tensor_spec* out);

/* Sets grad_x to the gradient of the forward's x, by the inverse movement. input_shape is the
 * shape of that x. perm and transpose_first are the forward's own, whereas torch_npu's backward
 * takes the flag negated. */
PBK_API pbk_error* pbk_confusion_transpose_backward(pbk_context* context, const DLTensor* grad,
                                                    const int64_t* perm, size_t perm_rank,
                                                    const int64_t* input_shape, size_t input_rank,
                                                    int32_t transpose_first, uint32_t flags,
                                                    const DLTensor* grad_x);
PBK_API pbk_error* pbk_confusion_transpose_backward_infer(
    pbk_context* context, const DLTensor* grad, const int64_t* perm, size_t perm_rank,
    const int64_t* input_shape, size_t input_rank, int32_t transpose_first,
    pbk_tensor_spec* grad_x);

/* ---- convolution -----------------------------------------------------------------------------
 * Convolution in one or two dimensions, and its gradients. x is [N, C, L] or [N, C, H, W], or
 * lacks N. weight is [K, C / groups, S] or [K, C / groups, R, S], and bias is [K]. All have one
 * float dtype. */

typedef struct pbk_convolution_options {
  size_t struct_size;
  pbk_sizes stride;        /* The distance between windows, 1 by default. */
  pbk_sizes padding;       /* The zeros on each side of the input, none by default. */
  pbk_sizes padding_after; /* The zeros after the input. By default they are as many as padding. */
  /* Pads so that the result has the sizes of the input, with any odd zero after it. */
  int32_t same_padding;
  pbk_sizes dilation; /* The distance between the taps of a window, 1 by default. */
  int64_t groups;     /* The channels fall into this many groups, which do not mix. */
} pbk_convolution_options;

#define PBK_CONVOLUTION_OPTIONS_SIZE (offsetof(pbk_convolution_options, groups) + sizeof(int64_t))
#define PBK_CONVOLUTION_OPTIONS_INIT \
  {PBK_CONVOLUTION_OPTIONS_SIZE, {0, {0, 0}}, {0, {0, 0}}, {0, {0, 0}}, 0, {0, {0, 0}}, 1}

/* Sets y to the cross-correlation of x and weight, plus bias. A new result has the memory order
 * of x, except in Go. bias may be NULL. */
PBK_API pbk_error* pbk_convolution(pbk_context* context, const DLTensor* x, const DLTensor* weight,
                                   const DLTensor* bias, const pbk_convolution_options* options,
                                   uint32_t flags, const DLTensor* y);
PBK_API pbk_error* pbk_convolution_infer(pbk_context* context, const DLTensor* x,
                                         const DLTensor* weight, const DLTensor* bias,
                                         const pbk_convolution_options* options,
                                         pbk_tensor_spec* y);

/* Sets grad_x, grad_weight and grad_bias to the gradients of x, the weight and the bias.
 * PBK_ACCUMULATE applies to grad_weight and grad_bias. The gradients of 16-bit parameters may be
 * written into float32 tensors.
 *   grad  The gradient of the forward's result. */
PBK_API pbk_error* pbk_convolution_backward(pbk_context* context, const DLTensor* grad,
                                            const DLTensor* x, const DLTensor* weight,
                                            const pbk_convolution_options* options, uint32_t flags,
                                            const DLTensor* grad_x, const DLTensor* grad_weight,
                                            const DLTensor* grad_bias);
PBK_API pbk_error* pbk_convolution_backward_infer(pbk_context* context, const DLTensor* grad,
                                                  const DLTensor* x, const DLTensor* weight,
                                                  const pbk_convolution_options* options,
                                                  pbk_tensor_spec* grad_x,
                                                  pbk_tensor_spec* grad_weight,
                                                  pbk_tensor_spec* grad_bias);

/* ---- ctc -------------------------------------------------------------------------------------
 * Connectionist temporal classification: the loss of N sequences of up to T frames, each with
 * scores for C classes, against targets that are not aligned with the frames. */

typedef struct pbk_ctc_loss_options {
  size_t struct_size;
  int64_t blank; /* The class that stands for no label. */
  /* A pbk_reduction. A mean first divides each loss by the length of its target, or by 1 if that
   * is empty. */
  int32_t reduction;
  /* Whether a target with no alignment has a loss and a gradient of 0, instead of infinity and
   * NaN. */
  int32_t zero_infinity;
} pbk_ctc_loss_options;

#define PBK_CTC_LOSS_OPTIONS_SIZE (offsetof(pbk_ctc_loss_options, zero_infinity) + sizeof(int32_t))
#define PBK_CTC_LOSS_OPTIONS_INIT {PBK_CTC_LOSS_OPTIONS_SIZE, 0, PBK_REDUCTION_MEAN, 0}

/* Sets loss and grad to the negative log probability of all the alignments of each target, and
 * its gradient. As in PyTorch, grad is that of the scores from which a log softmax made
 * log_probs. grad may be log_probs itself.
 *   log_probs       [T, N, C], or [T, C] for one sequence.
 *   targets         Class indices other than blank, int32 or int64: [N, S] with any padding, or
 *                   all the targets end to end.
 *   input_lengths   The number of frames of each sequence. Later ones have a gradient of 0.
 *   target_lengths  The number of labels of each target. */
PBK_API pbk_error* pbk_ctc_loss(pbk_context* context, const DLTensor* log_probs,
                                const DLTensor* targets, const DLTensor* input_lengths,
                                const DLTensor* target_lengths, const pbk_ctc_loss_options* options,
                                uint32_t flags, const DLTensor* loss, const DLTensor* grad);
PBK_API pbk_error* pbk_ctc_loss_infer(pbk_context* context, const DLTensor* log_probs,
                                      const DLTensor* targets, const DLTensor* input_lengths,
                                      const DLTensor* target_lengths,
                                      const pbk_ctc_loss_options* options, pbk_tensor_spec* loss,
                                      pbk_tensor_spec* grad);

/* ---- embedding -------------------------------------------------------------------------------
 * Looks up rows of a table, and gives the table's gradient. indices are int32 or int64, of any
 * shape, and each is from 0 to one less than the number of rows. */

/* Sets y to weight[indices], which has the shape of indices and then the width of weight.
 *   weight  [num_embeddings, width], of a float dtype. */
PBK_API pbk_error* pbk_embedding(pbk_context* context, const DLTensor* indices,
                                 const DLTensor* weight, uint32_t flags, const DLTensor* y);
PBK_API pbk_error* pbk_embedding_infer(pbk_context* context, const DLTensor* indices,
                                       const DLTensor* weight, pbk_tensor_spec* y);

typedef struct pbk_embedding_backward_options {
  size_t struct_size;
  int32_t has_padding_idx;
  int64_t padding_idx; /* A row that gets no gradient. A negative one counts from the end. */
} pbk_embedding_backward_options;

#define PBK_EMBEDDING_BACKWARD_OPTIONS_SIZE \
  (offsetof(pbk_embedding_backward_options, padding_idx) + sizeof(int64_t))
#define PBK_EMBEDDING_BACKWARD_OPTIONS_INIT {PBK_EMBEDDING_BACKWARD_OPTIONS_SIZE, 0, 0}

/* Sets grad_weight to the gradient of the whole table. Takes PBK_ACCUMULATE. Each row is the sum
 * of the rows of grad that have its index. For a 16-bit grad it may be written into a float32
 * tensor. Accumulating touches only the rows that were looked up.
 *   num_embeddings  The number of rows of the table. */
PBK_API pbk_error* pbk_embedding_backward(pbk_context* context, const DLTensor* grad,
                                          const DLTensor* indices, int64_t num_embeddings,
                                          const pbk_embedding_backward_options* options,
                                          uint32_t flags, const DLTensor* grad_weight);
PBK_API pbk_error* pbk_embedding_backward_infer(pbk_context* context, const DLTensor* grad,
                                                const DLTensor* indices, int64_t num_embeddings,
                                                const pbk_embedding_backward_options* options,
                                                pbk_tensor_spec* grad_weight);

/* ---- layer_norm ------------------------------------------------------------------------------
 * Layer normalisation and its gradients. The shape of x ends with normalized_shape, which is
 * also that of the weight and the bias. mean and invstd have the shape of x with a 1 for each of
 * those axes. Beside a 16-bit x they are float32, and the parameters and their gradients may be. */

typedef struct pbk_layer_norm_options {
  size_t struct_size;
  double eps; /* Added to the variance. */
} pbk_layer_norm_options;

#define PBK_LAYER_NORM_OPTIONS_SIZE (offsetof(pbk_layer_norm_options, eps) + sizeof(double))
#define PBK_LAYER_NORM_OPTIONS_INIT {PBK_LAYER_NORM_OPTIONS_SIZE, 1e-05}

/* Sets y, mean and invstd to x normalised over its last axes, and the statistics that the
 * backward takes. weight and bias may be NULL. y may be x itself.
 *   y       (x - mean) * invstd * weight + bias
 *   invstd  1 / sqrt(biased variance + eps) */
PBK_API pbk_error* pbk_layer_norm(pbk_context* context, const DLTensor* x,
                                  const int64_t* normalized_shape, size_t normalized_rank,
                                  const DLTensor* weight, const DLTensor* bias,
                                  const pbk_layer_norm_options* options, uint32_t flags,
                                  const DLTensor* y, const DLTensor* mean, const DLTensor* invstd);
PBK_API pbk_error* pbk_layer_norm_infer(pbk_context* context, const DLTensor* x,
                                        const int64_t* normalized_shape, size_t normalized_rank,
                                        const DLTensor* weight, const DLTensor* bias,
                                        const pbk_layer_norm_options* options, pbk_tensor_spec* y,
                                        pbk_tensor_spec* mean, pbk_tensor_spec* invstd);

/* Sets grad_x, grad_weight and grad_bias to the gradients of x, the weight and the bias.
 * PBK_ACCUMULATE applies to grad_weight and grad_bias. mean and invstd are the forward's
 * results. weight may be NULL. grad_x may be grad or x itself. Without weight there is no
 * grad_weight. */
PBK_API pbk_error* pbk_layer_norm_backward(pbk_context* context, const DLTensor* grad,
                                           const DLTensor* x, const int64_t* normalized_shape,
                                           size_t normalized_rank, const DLTensor* mean,
                                           const DLTensor* invstd, const DLTensor* weight,
                                           uint32_t flags, const DLTensor* grad_x,
                                           const DLTensor* grad_weight, const DLTensor* grad_bias);
PBK_API pbk_error* pbk_layer_norm_backward_infer(
    pbk_context* context, const DLTensor* grad, const DLTensor* x, const int64_t* normalized_shape,
    size_t normalized_rank, const DLTensor* mean, const DLTensor* invstd, const DLTensor* weight,
    pbk_tensor_spec* grad_x, pbk_tensor_spec* grad_weight, pbk_tensor_spec* grad_bias);

/* ---- linear ----------------------------------------------------------------------------------
 * A fully connected layer and its gradients. x is [..., in], weight is [out, in] and bias is
 * [out], all of one float dtype. */

/* Sets y to x @ weight^T + bias, which is [..., out]. bias may be NULL. */
PBK_API pbk_error* pbk_linear(pbk_context* context, const DLTensor* x, const DLTensor* weight,
                              const DLTensor* bias, uint32_t flags, const DLTensor* y);
PBK_API pbk_error* pbk_linear_infer(pbk_context* context, const DLTensor* x, const DLTensor* weight,
                                    const DLTensor* bias, pbk_tensor_spec* y);

/* Sets grad_x, grad_weight and grad_bias to the gradients of x, the weight and the bias.
 * PBK_ACCUMULATE applies to grad_weight and grad_bias. The gradients of 16-bit parameters may be
 * written into float32 tensors.
 *   grad  The gradient of the forward's result. */
PBK_API pbk_error* pbk_linear_backward(pbk_context* context, const DLTensor* grad,
                                       const DLTensor* x, const DLTensor* weight, uint32_t flags,
                                       const DLTensor* grad_x, const DLTensor* grad_weight,
                                       const DLTensor* grad_bias);
PBK_API pbk_error* pbk_linear_backward_infer(pbk_context* context, const DLTensor* grad,
                                             const DLTensor* x, const DLTensor* weight,
                                             pbk_tensor_spec* grad_x, pbk_tensor_spec* grad_weight,
                                             pbk_tensor_spec* grad_bias);

/* ---- loss ------------------------------------------------------------------------------------
 * A loss and its gradient with respect to x come from one call, in the dtype of x. Weights, and
 * targets that are not indices, may have any float dtype. */

/* What becomes of the separate losses. If they are not reduced, the gradient is that of their
 * sum. */
typedef enum pbk_reduction {
  PBK_REDUCTION_MEAN = 0,
  PBK_REDUCTION_SUM = 1,
  PBK_REDUCTION_NONE = 2
} pbk_reduction;

typedef struct pbk_cross_entropy_options {
  size_t struct_size;
  int32_t dim; /* The axis of the classes. A negative one counts from the end. */
  /* An index whose loss and gradient are 0, and which a mean does not count. */
  int64_t ignore_index;
  int32_t reduction; /* A pbk_reduction. A mean is weighted by weight if target holds indices. */
  /* The share of target, from 0 to 1, that is spread evenly over the classes. */
  double label_smoothing;
} pbk_cross_entropy_options;

#define PBK_CROSS_ENTROPY_OPTIONS_SIZE \
  (offsetof(pbk_cross_entropy_options, label_smoothing) + sizeof(double))
#define PBK_CROSS_ENTROPY_OPTIONS_INIT \
  {PBK_CROSS_ENTROPY_OPTIONS_SIZE, -1, -100, PBK_REDUCTION_MEAN, 0.0}

/* Sets loss and grad to the cross entropy of softmax(x) against target, and its gradient. weight
 * may be NULL. grad may be x itself.
 *   x       Scores, before any softmax.
 *   target  Class indices, int32 or int64, in the shape of x without dim; or probabilities, in
 *           the shape of x.
 *   weight  A factor for each class. */
PBK_API pbk_error* pbk_cross_entropy(pbk_context* context, const DLTensor* x,
                                     const DLTensor* target, const DLTensor* weight,
                                     const pbk_cross_entropy_options* options, uint32_t flags,
                                     const DLTensor* loss, const DLTensor* grad);
PBK_API pbk_error* pbk_cross_entropy_infer(pbk_context* context, const DLTensor* x,
                                           const DLTensor* target, const DLTensor* weight,
                                           const pbk_cross_entropy_options* options,
                                           pbk_tensor_spec* loss, pbk_tensor_spec* grad);

typedef struct pbk_mse_loss_options {
  size_t struct_size;
  int32_t reduction; /* A pbk_reduction. What becomes of the loss of each element. */
} pbk_mse_loss_options;

#define PBK_MSE_LOSS_OPTIONS_SIZE (offsetof(pbk_mse_loss_options, reduction) + sizeof(int32_t))
#define PBK_MSE_LOSS_OPTIONS_INIT {PBK_MSE_LOSS_OPTIONS_SIZE, PBK_REDUCTION_MEAN}

/* Sets loss and grad to the squared error of x against target, and its gradient. loss may be x
 * or target itself. grad may be x or target itself.
 *   target  It is broadcast to the shape of x. */
PBK_API pbk_error* pbk_mse_loss(pbk_context* context, const DLTensor* x, const DLTensor* target,
                                const pbk_mse_loss_options* options, uint32_t flags,
                                const DLTensor* loss, const DLTensor* grad);
PBK_API pbk_error* pbk_mse_loss_infer(pbk_context* context, const DLTensor* x,
                                      const DLTensor* target, const pbk_mse_loss_options* options,
                                      pbk_tensor_spec* loss, pbk_tensor_spec* grad);

typedef struct pbk_binary_cross_entropy_with_logits_options {
  size_t struct_size;
  int32_t reduction; /* A pbk_reduction. What becomes of the loss of each element. */
} pbk_binary_cross_entropy_with_logits_options;

#define PBK_BINARY_CROSS_ENTROPY_WITH_LOGITS_OPTIONS_SIZE \
  (offsetof(pbk_binary_cross_entropy_with_logits_options, reduction) + sizeof(int32_t))
#define PBK_BINARY_CROSS_ENTROPY_WITH_LOGITS_OPTIONS_INIT \
  {PBK_BINARY_CROSS_ENTROPY_WITH_LOGITS_OPTIONS_SIZE, PBK_REDUCTION_MEAN}

/* Sets loss and grad to the cross entropy of sigmoid(x) against target, and its gradient. weight
 * and pos_weight may be NULL. loss may be x or target itself. grad may be x or target itself.
 *   x           Scores, before any sigmoid.
 *   target      Probabilities, in the shape of x.
 *   weight      A factor for each loss. It is broadcast to the shape of x.
 *   pos_weight  A factor for the loss of the positive class alone, broadcast likewise. */
PBK_API pbk_error* pbk_binary_cross_entropy_with_logits(
    pbk_context* context, const DLTensor* x, const DLTensor* target, const DLTensor* weight,
    const DLTensor* pos_weight, const pbk_binary_cross_entropy_with_logits_options* options,
    uint32_t flags, const DLTensor* loss, const DLTensor* grad);
PBK_API pbk_error* pbk_binary_cross_entropy_with_logits_infer(
    pbk_context* context, const DLTensor* x, const DLTensor* target, const DLTensor* weight,
    const DLTensor* pos_weight, const pbk_binary_cross_entropy_with_logits_options* options,
    pbk_tensor_spec* loss, pbk_tensor_spec* grad);

/* ---- matmul ----------------------------------------------------------------------------------
 * The matrix product and its gradients, by NumPy's rules: operands may be 1-D, and batch axes
 * broadcast. Both have one dtype: float16, bfloat16, float32, float64, complex64 or complex128. */

/* Sets out to a @ b by NumPy's rules. */
PBK_API pbk_error* pbk_matmul(pbk_context* context, const DLTensor* a, const DLTensor* b,
                              uint32_t flags, const DLTensor* out);
PBK_API pbk_error* pbk_matmul_infer(pbk_context* context, const DLTensor* a, const DLTensor* b,
                                    pbk_tensor_spec* out);

/* Sets grad_a and grad_b to the gradients of a @ b, each in its operand's shape. Takes
 * PBK_ACCUMULATE. The gradients of 16-bit inputs may be written into float32 tensors.
 *   grad    The gradient of the product.
 *   grad_a  grad @ b^H
 *   grad_b  a^H @ grad */
PBK_API pbk_error* pbk_matmul_backward(pbk_context* context, const DLTensor* grad,
                                       const DLTensor* a, const DLTensor* b, uint32_t flags,
                                       const DLTensor* grad_a, const DLTensor* grad_b);
PBK_API pbk_error* pbk_matmul_backward_infer(pbk_context* context, const DLTensor* grad,
                                             const DLTensor* a, const DLTensor* b,
                                             pbk_tensor_spec* grad_a, pbk_tensor_spec* grad_b);

/* ---- max_pool --------------------------------------------------------------------------------
 * The largest element of each window of a float tensor [N, C, L] or [N, C, H, W], and its
 * gradient. */

typedef struct pbk_max_pool_options {
  size_t struct_size;
  pbk_sizes stride;   /* The distance between windows, kernel_size by default. */
  pbk_sizes padding;  /* How far windows reach past each side of the input, 0 by default. */
  pbk_sizes dilation; /* The distance between the taps of a window, 1 by default. */
  int32_t ceil_mode;  /* Whether to keep a last window that overhangs the padding. */
} pbk_max_pool_options;

#define PBK_MAX_POOL_OPTIONS_SIZE (offsetof(pbk_max_pool_options, ceil_mode) + sizeof(int32_t))
#define PBK_MAX_POOL_OPTIONS_INIT \
  {PBK_MAX_POOL_OPTIONS_SIZE, {0, {0, 0}}, {0, {0, 0}}, {0, {0, 0}}, 0}

/* Sets y and indices to the largest element of each window, and where it is. New results have
 * the memory order of x, except in Go.
 *   kernel_size  The taps of a window along each spatial axis, or one number for all.
 *   indices      int64: row * W + column, or the position along L. */
PBK_API pbk_error* pbk_max_pool(pbk_context* context, const DLTensor* x, const int64_t* kernel_size,
                                size_t kernel_size_rank, const pbk_max_pool_options* options,
                                uint32_t flags, const DLTensor* y, const DLTensor* indices);
PBK_API pbk_error* pbk_max_pool_infer(pbk_context* context, const DLTensor* x,
                                      const int64_t* kernel_size, size_t kernel_size_rank,
                                      const pbk_max_pool_options* options, pbk_tensor_spec* y,
                                      pbk_tensor_spec* indices);

/* Sets grad_x to the gradient of the forward's x.
 *   grad         The gradient of y.
 *   indices      The forward's. They may also be int32.
 *   input_shape  The shape of x. */
PBK_API pbk_error* pbk_max_pool_backward(pbk_context* context, const DLTensor* grad,
                                         const DLTensor* indices, const int64_t* input_shape,
                                         size_t input_rank, uint32_t flags, const DLTensor* grad_x);
PBK_API pbk_error* pbk_max_pool_backward_infer(pbk_context* context, const DLTensor* grad,
                                               const DLTensor* indices, const int64_t* input_shape,
                                               size_t input_rank, pbk_tensor_spec* grad_x);

/* ---- optim -----------------------------------------------------------------------------------
 * Optimisers, which update lists of float tensors in place, in one pass. A gradient, and each
 * part of the state, has its parameter's shape and dtype, or is float32 beside a 16-bit
 * parameter. State starts as zeros. */

typedef struct pbk_adam_step_options {
  size_t struct_size;
  double lr;           /* The learning rate. */
  double betas[2];     /* The share of each moving average that a step keeps. */
  double eps;          /* Added to the divisor. */
  double weight_decay; /* The multiple of each parameter that is added to its gradient. */
  /* Whether the decay shrinks the parameter instead, as in AdamW. */
  int32_t decoupled_weight_decay;
} pbk_adam_step_options;

#define PBK_ADAM_STEP_OPTIONS_SIZE \
  (offsetof(pbk_adam_step_options, decoupled_weight_decay) + sizeof(int32_t))
#define PBK_ADAM_STEP_OPTIONS_INIT {PBK_ADAM_STEP_OPTIONS_SIZE, 0.001, {0.9, 0.999}, 1e-08, 0.0, 0}

/* Takes one step of Adam or AdamW.
 *   grads        The gradient of each parameter.
 *   step         The number of this step, counted from 1.
 *   exp_avgs     The moving average of each gradient: zeros at first.
 *   exp_avg_sqs  The moving average of its square: zeros at first. */
PBK_API pbk_error* pbk_adam_step(pbk_context* context, const DLTensor* const* grads,
                                 size_t grad_count, int64_t step,
                                 const pbk_adam_step_options* options, uint32_t flags,
                                 const DLTensor* const* params, size_t param_count,
                                 const DLTensor* const* exp_avgs, size_t exp_avg_count,
                                 const DLTensor* const* exp_avg_sqs, size_t exp_avg_sq_count);
/* With no output to describe, it only checks the arguments. */
PBK_API pbk_error* pbk_adam_step_infer(pbk_context* context, const DLTensor* const* grads,
                                       size_t grad_count, int64_t step,
                                       const pbk_adam_step_options* options,
                                       const DLTensor* const* params, size_t param_count,
                                       const DLTensor* const* exp_avgs, size_t exp_avg_count,
                                       const DLTensor* const* exp_avg_sqs, size_t exp_avg_sq_count);

typedef struct pbk_sgd_step_options {
  size_t struct_size;
  double momentum;     /* The share of each buffer that a step keeps. */
  double weight_decay; /* The multiple of each parameter that is added to its gradient. */
  int32_t nesterov;    /* Whether the momentum is Nesterov's. */
} pbk_sgd_step_options;

#define PBK_SGD_STEP_OPTIONS_SIZE (offsetof(pbk_sgd_step_options, nesterov) + sizeof(int32_t))
#define PBK_SGD_STEP_OPTIONS_INIT {PBK_SGD_STEP_OPTIONS_SIZE, 0.0, 0.0, 0}

/* Takes one step of stochastic gradient descent. momentum_buffers may be NULL.
 *   grads             The gradient of each parameter.
 *   lr                The learning rate.
 *   momentum_buffers  One for each parameter, zeros at first. Only a momentum needs them. */
PBK_API pbk_error* pbk_sgd_step(pbk_context* context, const DLTensor* const* grads,
                                size_t grad_count, double lr, const pbk_sgd_step_options* options,
                                uint32_t flags, const DLTensor* const* params, size_t param_count,
                                const DLTensor* const* momentum_buffers,
                                size_t momentum_buffer_count);
/* With no output to describe, it only checks the arguments. */
PBK_API pbk_error* pbk_sgd_step_infer(pbk_context* context, const DLTensor* const* grads,
                                      size_t grad_count, double lr,
                                      const pbk_sgd_step_options* options,
                                      const DLTensor* const* params, size_t param_count,
                                      const DLTensor* const* momentum_buffers,
                                      size_t momentum_buffer_count);

/* Sets norm to the 2-norm of all the gradients together, before they are clipped. If it exceeds
 * max_norm, they are scaled down to that. An infinity or a NaN among them shows in the norm and
 * leaves them as they are, so that the caller can skip the step.
 *   norm  Of rank 0: float64 if any gradient is, and otherwise float32. */
PBK_API pbk_error* pbk_clip_grad_norm(pbk_context* context, double max_norm, uint32_t flags,
                                      const DLTensor* const* grads, size_t grad_count,
                                      const DLTensor* norm);
PBK_API pbk_error* pbk_clip_grad_norm_infer(pbk_context* context, double max_norm,
                                            const DLTensor* const* grads, size_t grad_count,
                                            pbk_tensor_spec* norm);

/* ---- repeat_interleave -----------------------------------------------------------------------
 * Repeats each slice of a tensor along an axis, as PyTorch does, and gives the gradient. */

/* The dim that flattens the input first, as dim=None does in Python. */
#define PBK_FLATTEN (-2147483647 - 1)

/* Sets out to x with each slice along dim repeated.
 *   x        A tensor of any whole-byte dtype.
 *   repeats  One count, or a count for each slice, as int32 or int64.
 *   dim      The axis, or PBK_FLATTEN to flatten x first. */
PBK_API pbk_error* pbk_repeat_interleave(pbk_context* context, const DLTensor* x,
                                         const DLTensor* repeats, int32_t dim, uint32_t flags,
                                         const DLTensor* out);
/* output_size: The new length of the axis, which is checked, or -1 to read and add up repeats. */
PBK_API pbk_error* pbk_repeat_interleave_infer(pbk_context* context, const DLTensor* x,
                                               const DLTensor* repeats, int32_t dim,
                                               int64_t output_size, pbk_tensor_spec* out);

/* Sets grad_x to the gradient of the forward's x. Each run of grad, a float tensor, is summed
 * into the slice that it repeats. input_shape is the shape of that x; repeats and dim are the
 * forward's own. */
PBK_API pbk_error* pbk_repeat_interleave_backward(pbk_context* context, const DLTensor* grad,
                                                  const DLTensor* repeats,
                                                  const int64_t* input_shape, size_t input_rank,
                                                  int32_t dim, uint32_t flags,
                                                  const DLTensor* grad_x);
PBK_API pbk_error* pbk_repeat_interleave_backward_infer(pbk_context* context, const DLTensor* grad,
                                                        const DLTensor* repeats,
                                                        const int64_t* input_shape,
                                                        size_t input_rank, int32_t dim,
                                                        pbk_tensor_spec* grad_x);

/* ---- sampling --------------------------------------------------------------------------------
 * Dropout and random tensors. An element's draw follows from the seed and its row-major index
 * alone, whatever the strides and the thread count. */

/* Sets y to x with each element either zeroed or divided by 1 - p. It is its own backward: call
 * it on the gradient, with the same p and seed. A new result has the memory order of x, except
 * in Go. y may be x itself.
 *   p     The chance that an element is zeroed.
 *   seed  Fixes the mask. Give each layer and each step its own. */
PBK_API pbk_error* pbk_dropout(pbk_context* context, const DLTensor* x, double p, uint64_t seed,
                               uint32_t flags, const DLTensor* y);
PBK_API pbk_error* pbk_dropout_infer(pbk_context* context, const DLTensor* x, double p,
                                     uint64_t seed, pbk_tensor_spec* y);

typedef struct pbk_uniform_options {
  size_t struct_size;
  double low;       /* The lower bound, which may be drawn. */
  double high;      /* The upper bound, which is not. */
  DLDataType dtype; /* A float dtype. */
  int32_t has_seed;
  uint64_t seed; /* Fixes the numbers. Without one, each call draws others. */
} pbk_uniform_options;

#define PBK_UNIFORM_OPTIONS_SIZE (offsetof(pbk_uniform_options, seed) + sizeof(uint64_t))
#define PBK_UNIFORM_OPTIONS_INIT {PBK_UNIFORM_OPTIONS_SIZE, 0.0, 1.0, {kDLFloat, 32, 1}, 0, 0}

/* Sets y to random numbers, spread evenly from low up to high. */
PBK_API pbk_error* pbk_uniform(pbk_context* context, const int64_t* shape, size_t shape_rank,
                               const pbk_uniform_options* options, uint32_t flags,
                               const DLTensor* y);
PBK_API pbk_error* pbk_uniform_infer(pbk_context* context, const int64_t* shape, size_t shape_rank,
                                     const pbk_uniform_options* options, pbk_tensor_spec* y);

typedef struct pbk_normal_options {
  size_t struct_size;
  double mean;      /* The mean. */
  double std;       /* The standard deviation. */
  DLDataType dtype; /* A float dtype. */
  int32_t has_seed;
  uint64_t seed; /* Fixes the numbers. Without one, each call draws others. */
} pbk_normal_options;

#define PBK_NORMAL_OPTIONS_SIZE (offsetof(pbk_normal_options, seed) + sizeof(uint64_t))
#define PBK_NORMAL_OPTIONS_INIT {PBK_NORMAL_OPTIONS_SIZE, 0.0, 1.0, {kDLFloat, 32, 1}, 0, 0}

/* Sets y to random numbers from a normal distribution. */
PBK_API pbk_error* pbk_normal(pbk_context* context, const int64_t* shape, size_t shape_rank,
                              const pbk_normal_options* options, uint32_t flags, const DLTensor* y);
PBK_API pbk_error* pbk_normal_infer(pbk_context* context, const int64_t* shape, size_t shape_rank,
                                    const pbk_normal_options* options, pbk_tensor_spec* y);

/* ---- softmax ---------------------------------------------------------------------------------
 * Softmax and log-softmax along one axis of a float tensor, and their gradients. */

typedef struct pbk_softmax_options {
  size_t struct_size;
  int32_t dim; /* The axis to normalise. A negative one counts from the end. */
  int32_t log; /* Whether the forward gives the logarithm of the softmax. */
} pbk_softmax_options;

#define PBK_SOFTMAX_OPTIONS_SIZE (offsetof(pbk_softmax_options, log) + sizeof(int32_t))
#define PBK_SOFTMAX_OPTIONS_INIT {PBK_SOFTMAX_OPTIONS_SIZE, -1, 0}

/* Sets y to exp(x) / sum(exp(x)) along dim. A new result has the memory order of x, except in
 * Go. y may be x itself. */
PBK_API pbk_error* pbk_softmax(pbk_context* context, const DLTensor* x,
                               const pbk_softmax_options* options, uint32_t flags,
                               const DLTensor* y);
PBK_API pbk_error* pbk_softmax_infer(pbk_context* context, const DLTensor* x,
                                     const pbk_softmax_options* options, pbk_tensor_spec* y);

/* Sets grad_x to the gradient of the forward's x. grad_x may be grad or y itself.
 *   grad  The gradient of y.
 *   y     The forward's result, for the same options. */
PBK_API pbk_error* pbk_softmax_backward(pbk_context* context, const DLTensor* grad,
                                        const DLTensor* y, const pbk_softmax_options* options,
                                        uint32_t flags, const DLTensor* grad_x);
PBK_API pbk_error* pbk_softmax_backward_infer(pbk_context* context, const DLTensor* grad,
                                              const DLTensor* y, const pbk_softmax_options* options,
                                              pbk_tensor_spec* grad_x);

/* ---- top_k -----------------------------------------------------------------------------------
 * The largest elements along one axis of a float tensor. */

typedef struct pbk_top_k_options {
  size_t struct_size;
  int32_t dim; /* The axis to search. A negative one counts from the end. */
} pbk_top_k_options;

#define PBK_TOP_K_OPTIONS_SIZE (offsetof(pbk_top_k_options, dim) + sizeof(int32_t))
#define PBK_TOP_K_OPTIONS_INIT {PBK_TOP_K_OPTIONS_SIZE, -1}

/* Sets values and indices to the k largest elements of x along dim, the largest first, and their
 * indices. NaN is larger than any number. Of equal elements, the earlier comes first.
 *   indices  Where along dim each value lies, as int64. */
PBK_API pbk_error* pbk_top_k(pbk_context* context, const DLTensor* x, int64_t k,
                             const pbk_top_k_options* options, uint32_t flags,
                             const DLTensor* values, const DLTensor* indices);
PBK_API pbk_error* pbk_top_k_infer(pbk_context* context, const DLTensor* x, int64_t k,
                                   const pbk_top_k_options* options, pbk_tensor_spec* values,
                                   pbk_tensor_spec* indices);

/* ---- lstm ------------------------------------------------------------------------------------
 * T steps, batch B, input size I, hidden size H, L layers, D directions; P is the projection's
 * size, or H without one. One float dtype throughout.
 *
 *   x        [T, B, I];   [B, T, I] with batch_first;   [rows, I] with batch_sizes
 *   y        like x, with D*P features
 *   h0, hy   [L*D, B, P]
 *   c0, cy   [L*D, B, H]
 *   params   as in nn.LSTM. For each layer and direction: w_ih [4H, I or D*P], w_hh [4H, P], then
 *            optionally b_ih and b_hh [4H], then optionally w_hr [P, H]. Gates run i, f, g, o. */

typedef struct pbk_lstm_options {
  size_t struct_size;
  int32_t num_layers;
  int32_t bidirectional;
  int32_t batch_first;
  int32_t train;    /* Zero turns dropout off. It has no bearing on the tape. */
  double dropout;   /* The chance that an output of a layer other than the last is dropped. */
  int32_t has_seed; /* Dropout needs a seed: the mask follows from it alone. */
  uint64_t seed;
  const DLTensor* batch_sizes; /* [T] integers: x is packed as in PyTorch. */
  const DLTensor* lengths;     /* [B] whole numbers in [0, T], in any order: x is padded. */
  const DLTensor* resets;      /* [T, B] bools or whole numbers: zero the state before a step. */
} pbk_lstm_options;

#define PBK_LSTM_OPTIONS_SIZE (offsetof(pbk_lstm_options, resets) + sizeof(void*))
#define PBK_LSTM_OPTIONS_INIT {PBK_LSTM_OPTIONS_SIZE, 1, 0, 0, 1, 0.0, 0, 0, NULL, NULL, NULL}

/* The forward pass. h0 and c0 may be NULL for zeros, and options for the defaults. hy may be h0
 * and cy may be c0. `tape` is a 1-D uint8 tensor for the backward pass, or NULL for inference; its
 * contents are private, and valid only for this build on this machine. */
PBK_API pbk_error* pbk_lstm(pbk_context* context, const DLTensor* x, const DLTensor* h0,
                            const DLTensor* c0, const DLTensor* const* params, size_t param_count,
                            const pbk_lstm_options* options, uint32_t flags, const DLTensor* y,
                            const DLTensor* hy, const DLTensor* cy, const DLTensor* tape);
/* With batch_sizes, B comes from h0 or c0, or else from the data of batch_sizes. */
PBK_API pbk_error* pbk_lstm_infer(pbk_context* context, const DLTensor* x, const DLTensor* h0,
                                  const DLTensor* c0, const DLTensor* const* params,
                                  size_t param_count, const pbk_lstm_options* options,
                                  pbk_tensor_spec* y, pbk_tensor_spec* hy, pbk_tensor_spec* cy,
                                  pbk_tensor_spec* tape);

/* A tape takes fixed + per_row * rows + per_sequence * B bytes, where rows is T*B unless x is
 * packed. The coefficients do not depend on T or B, and no tensor needs data. */
PBK_API pbk_error* pbk_lstm_tape_size(pbk_context* context, const DLTensor* x,
                                      const DLTensor* const* params, size_t param_count,
                                      const pbk_lstm_options* options, int64_t* fixed,
                                      int64_t* per_row, int64_t* per_sequence);

/* The backward pass, with the forward's x, params and options. Other sizes or options are refused;
 * other values in x, params or the tape go undetected. The tape is only read. Each of grad_y,
 * grad_hy and grad_cy may be NULL for zeros. grad_params is NULL, or param_count outputs that may
 * each be NULL; for 16-bit inputs they may be float32. PBK_ACCUMULATE applies to them alone. */
PBK_API pbk_error* pbk_lstm_backward(pbk_context* context, const DLTensor* grad_y,
                                     const DLTensor* grad_hy, const DLTensor* grad_cy,
                                     const DLTensor* x, const DLTensor* const* params,
                                     size_t param_count, const DLTensor* tape,
                                     const pbk_lstm_options* options, uint32_t flags,
                                     const DLTensor* grad_x, const DLTensor* grad_h0,
                                     const DLTensor* grad_c0, const DLTensor* const* grad_params);
/* Serves pbk_lstm_backward_from_gates too. grad_params is NULL or an array of param_count. */
PBK_API pbk_error* pbk_lstm_backward_infer(pbk_context* context, const DLTensor* x,
                                           const DLTensor* const* params, size_t param_count,
                                           const pbk_lstm_options* options, pbk_tensor_spec* grad_x,
                                           pbk_tensor_spec* grad_h0, pbk_tensor_spec* grad_c0,
                                           pbk_tensor_spec* grad_params);

/* torch_npu's saved tensors i, j, f, o, h, c, tanhc, in that order, each [L*D, T, B, H]. */
#define PBK_LSTM_SAVED_COUNT 7

/* Converts a tape to the seven saved tensors. x and params give only sizes, and need no data. At
 * dead steps the gates are 0, and h and c repeat. An LSTM with a projection is refused. */
PBK_API pbk_error* pbk_lstm_gates(pbk_context* context, const DLTensor* x,
                                  const DLTensor* const* params, size_t param_count,
                                  const DLTensor* tape, const pbk_lstm_options* options,
                                  uint32_t flags, const DLTensor* const* gates, size_t gate_count);
/* One spec serves all seven. */
PBK_API pbk_error* pbk_lstm_gates_infer(pbk_context* context, const DLTensor* x,
                                        const DLTensor* const* params, size_t param_count,
                                        const pbk_lstm_options* options, pbk_tensor_spec* gate);

/* pbk_lstm_backward from h0, c0 and the seven saved tensors, whose dead steps are never read. */
PBK_API pbk_error* pbk_lstm_backward_from_gates(
    pbk_context* context, const DLTensor* grad_y, const DLTensor* grad_hy, const DLTensor* grad_cy,
    const DLTensor* x, const DLTensor* h0, const DLTensor* c0, const DLTensor* const* params,
    size_t param_count, const DLTensor* const* gates, size_t gate_count,
    const pbk_lstm_options* options, uint32_t flags, const DLTensor* grad_x,
    const DLTensor* grad_h0, const DLTensor* grad_c0, const DLTensor* const* grad_params);

typedef struct pbk_lstm_init_options {
  size_t struct_size;
  int32_t num_layers;
  int32_t bias;
  int32_t bidirectional;
  DLDataType dtype;
  int64_t proj_size; /* 0: no projection. */
  uint64_t seed;
} pbk_lstm_init_options;

#define PBK_LSTM_INIT_OPTIONS_SIZE (offsetof(pbk_lstm_init_options, seed) + sizeof(uint64_t))
#define PBK_LSTM_INIT_OPTIONS_INIT {PBK_LSTM_INIT_OPTIONS_SIZE, 1, 1, 0, {kDLFloat, 32, 1}, 0, 0}

/* Fills a set of parameters as nn.LSTM does, uniformly within 1 / sqrt(H) of zero. */
PBK_API pbk_error* pbk_lstm_init(pbk_context* context, int64_t input_size, int64_t hidden_size,
                                 const pbk_lstm_init_options* options, uint32_t flags,
                                 const DLTensor* const* params, size_t param_count);
/* Sets *param_count, and describes as many of the parameters as `capacity` has room for, as host
 * tensors. Call it with a capacity of 0 to learn the count. */
PBK_API pbk_error* pbk_lstm_init_infer(pbk_context* context, int64_t input_size,
                                       int64_t hidden_size, const pbk_lstm_init_options* options,
                                       pbk_tensor_spec* params, size_t capacity,
                                       size_t* param_count);

/* ---- gru and rnn -----------------------------------------------------------------------------
 * nn.GRU and nn.RNN. Each call is like the LSTM's of the same name, without c and without a
 * projection: hy may be h0, and `tape` is NULL for inference. For each layer and direction, params
 * has w_ih [G*H, I or D*H], w_hh [G*H, H], then optionally b_ih and b_hh [G*H]. A GRU has G = 3
 * gates, which run r, z, n; a plain RNN has one. */

typedef pbk_lstm_options pbk_recurrent_options;
#define PBK_RECURRENT_OPTIONS_INIT PBK_LSTM_OPTIONS_INIT

/* proj_size must be 0. */
typedef pbk_lstm_init_options pbk_recurrent_init_options;
#define PBK_RECURRENT_INIT_OPTIONS_INIT PBK_LSTM_INIT_OPTIONS_INIT

PBK_API pbk_error* pbk_gru(pbk_context* context, const DLTensor* x, const DLTensor* h0,
                           const DLTensor* const* params, size_t param_count,
                           const pbk_recurrent_options* options, uint32_t flags, const DLTensor* y,
                           const DLTensor* hy, const DLTensor* tape);
PBK_API pbk_error* pbk_gru_infer(pbk_context* context, const DLTensor* x, const DLTensor* h0,
                                 const DLTensor* const* params, size_t param_count,
                                 const pbk_recurrent_options* options, pbk_tensor_spec* y,
                                 pbk_tensor_spec* hy, pbk_tensor_spec* tape);
PBK_API pbk_error* pbk_gru_tape_size(pbk_context* context, const DLTensor* x,
                                     const DLTensor* const* params, size_t param_count,
                                     const pbk_recurrent_options* options, int64_t* fixed,
                                     int64_t* per_row, int64_t* per_sequence);

PBK_API pbk_error* pbk_gru_backward(pbk_context* context, const DLTensor* grad_y,
                                    const DLTensor* grad_hy, const DLTensor* x,
                                    const DLTensor* const* params, size_t param_count,
                                    const DLTensor* tape, const pbk_recurrent_options* options,
                                    uint32_t flags, const DLTensor* grad_x, const DLTensor* grad_h0,
                                    const DLTensor* const* grad_params);
PBK_API pbk_error* pbk_gru_backward_infer(pbk_context* context, const DLTensor* x,
                                          const DLTensor* const* params, size_t param_count,
                                          const pbk_recurrent_options* options,
                                          pbk_tensor_spec* grad_x, pbk_tensor_spec* grad_h0,
                                          pbk_tensor_spec* grad_params);

PBK_API pbk_error* pbk_gru_init(pbk_context* context, int64_t input_size, int64_t hidden_size,
                                const pbk_recurrent_init_options* options, uint32_t flags,
                                const DLTensor* const* params, size_t param_count);
PBK_API pbk_error* pbk_gru_init_infer(pbk_context* context, int64_t input_size, int64_t hidden_size,
                                      const pbk_recurrent_init_options* options,
                                      pbk_tensor_spec* params, size_t capacity,
                                      size_t* param_count);

/* The `nonlinearity` of a plain RNN. Its backward pass takes that of the forward. */
typedef enum pbk_nonlinearity { PBK_TANH = 0, PBK_RELU = 1 } pbk_nonlinearity;

PBK_API pbk_error* pbk_rnn(pbk_context* context, const DLTensor* x, const DLTensor* h0,
                           const DLTensor* const* params, size_t param_count, int32_t nonlinearity,
                           const pbk_recurrent_options* options, uint32_t flags, const DLTensor* y,
                           const DLTensor* hy, const DLTensor* tape);
PBK_API pbk_error* pbk_rnn_infer(pbk_context* context, const DLTensor* x, const DLTensor* h0,
                                 const DLTensor* const* params, size_t param_count,
                                 const pbk_recurrent_options* options, pbk_tensor_spec* y,
                                 pbk_tensor_spec* hy, pbk_tensor_spec* tape);
PBK_API pbk_error* pbk_rnn_tape_size(pbk_context* context, const DLTensor* x,
                                     const DLTensor* const* params, size_t param_count,
                                     const pbk_recurrent_options* options, int64_t* fixed,
                                     int64_t* per_row, int64_t* per_sequence);

PBK_API pbk_error* pbk_rnn_backward(pbk_context* context, const DLTensor* grad_y,
                                    const DLTensor* grad_hy, const DLTensor* x,
                                    const DLTensor* const* params, size_t param_count,
                                    const DLTensor* tape, int32_t nonlinearity,
                                    const pbk_recurrent_options* options, uint32_t flags,
                                    const DLTensor* grad_x, const DLTensor* grad_h0,
                                    const DLTensor* const* grad_params);
PBK_API pbk_error* pbk_rnn_backward_infer(pbk_context* context, const DLTensor* x,
                                          const DLTensor* const* params, size_t param_count,
                                          const pbk_recurrent_options* options,
                                          pbk_tensor_spec* grad_x, pbk_tensor_spec* grad_h0,
                                          pbk_tensor_spec* grad_params);

PBK_API pbk_error* pbk_rnn_init(pbk_context* context, int64_t input_size, int64_t hidden_size,
                                const pbk_recurrent_init_options* options, uint32_t flags,
                                const DLTensor* const* params, size_t param_count);
PBK_API pbk_error* pbk_rnn_init_infer(pbk_context* context, int64_t input_size, int64_t hidden_size,
                                      const pbk_recurrent_init_options* options,
                                      pbk_tensor_spec* params, size_t capacity,
                                      size_t* param_count);

/* ---- Checkpoints -----------------------------------------------------------------------------
 * Named tensors and text metadata, in a safetensors file. A file that is damaged or of another
 * format is a PBK_INVALID_ARGUMENT. Any number of threads may use one checkpoint at once. On
 * Windows a path is UTF-8. */

/* UTF-8, which may hold NULs. Text from a checkpoint lives as long as the handle, and has one more
 * NUL after its `size` bytes. */
typedef struct pbk_text {
  const char* data;
  size_t size;
} pbk_text;

/* Writes tensors of any strides, which may share memory, and metadata that maps each of `keys` to
 * one of `values`. The file takes the place of any old one only once it is whole and synced. */
PBK_API pbk_error* pbk_save(pbk_context* context, const char* path, const pbk_text* names,
                            const DLTensor* const* tensors, size_t tensor_count,
                            const pbk_text* keys, const pbk_text* values, size_t metadata_count);

typedef struct pbk_checkpoint pbk_checkpoint;

/* Read a whole checkpoint. The handle owns its tensors, and needs the file or `data` no longer. */
PBK_API pbk_error* pbk_load(pbk_context* context, const char* path, pbk_checkpoint** out);
PBK_API pbk_error* pbk_load_bytes(pbk_context* context, const void* data, size_t data_size,
                                  pbk_checkpoint** out);

/* Read only the names, shapes and metadata. The handle keeps the file open, or borrows `data`, so
 * that pbk_checkpoint_read can fetch a tensor straight into the caller's memory. */
PBK_API pbk_error* pbk_load_metadata(pbk_context* context, const char* path, pbk_checkpoint** out);
PBK_API pbk_error* pbk_load_metadata_bytes(pbk_context* context, const void* data, size_t data_size,
                                           pbk_checkpoint** out);

PBK_API void pbk_checkpoint_destroy(pbk_checkpoint* checkpoint);

/* The number of tensors, which is 0 for NULL, and their names in the order of the file's header. */
PBK_API int64_t pbk_checkpoint_count(const pbk_checkpoint* checkpoint);
PBK_API pbk_error* pbk_checkpoint_name(const pbk_checkpoint* checkpoint, int64_t index,
                                       pbk_text* out);

/* A tensor that the handle owns: on the host, row-major, writable and aligned to 64 bytes. NULL if
 * there is none of that name, or if only the metadata was loaded. */
PBK_API const DLTensor* pbk_checkpoint_tensor(const pbk_checkpoint* checkpoint, const char* name,
                                              size_t name_size);

/* Describes a tensor, as a row-major one on the host. */
PBK_API pbk_error* pbk_checkpoint_spec(const pbk_checkpoint* checkpoint, const char* name,
                                       size_t name_size, pbk_tensor_spec* out);

/* Copies a tensor to one of its shape and dtype, of any strides and on any device. If reading the
 * file fails, `destination` may be partly written. */
PBK_API pbk_error* pbk_checkpoint_read(pbk_context* context, const pbk_checkpoint* checkpoint,
                                       const char* name, size_t name_size,
                                       const DLTensor* destination);

/* The number of metadata keys, which is 0 for NULL; the keys, sorted; and the value of one. */
PBK_API int64_t pbk_checkpoint_metadata_count(const pbk_checkpoint* checkpoint);
PBK_API pbk_error* pbk_checkpoint_metadata_key(const pbk_checkpoint* checkpoint, int64_t index,
                                               pbk_text* out);
PBK_API pbk_error* pbk_checkpoint_metadata(const pbk_checkpoint* checkpoint, const char* key,
                                           size_t key_size, pbk_text* out);

/* ---- Function pointers ------------------------------------------------------------------------
 * For dlsym: pbk_matmul_fn is the type of &pbk_matmul, and so on for every call. */
#ifndef SWIG
typedef const char* (*pbk_version_fn)(void);
typedef pbk_code (*pbk_error_code_fn)(const pbk_error*);
typedef const char* (*pbk_error_message_fn)(const pbk_error*);
typedef int32_t (*pbk_error_errno_fn)(const pbk_error*);
typedef void (*pbk_error_destroy_fn)(pbk_error*);
typedef pbk_error* (*pbk_context_create_fn)(const pbk_context_options*, pbk_context**);
typedef void (*pbk_context_destroy_fn)(pbk_context*);
typedef int32_t (*pbk_context_threads_fn)(const pbk_context*);
typedef const char* (*pbk_context_isa_fn)(const pbk_context*);
typedef pbk_error* (*pbk_context_release_memory_fn)(pbk_context*);
typedef pbk_error* (*pbk_npu_query_fn)(int32_t*, const char**, int32_t*);
typedef pbk_error* (*pbk_context_synchronize_fn)(pbk_context*);
typedef int64_t (*pbk_context_npu_calls_fn)(const pbk_context*, int32_t);
typedef pbk_error* (*pbk_tensor_create_fn)(pbk_context*, const pbk_tensor_spec*, pbk_tensor**);
typedef void (*pbk_tensor_destroy_fn)(pbk_tensor*);
typedef const DLTensor* (*pbk_tensor_view_fn)(const pbk_tensor*);
typedef int32_t (*pbk_tensor_is_read_only_fn)(const pbk_tensor*);
typedef pbk_error* (*pbk_tensor_import_fn)(DLManagedTensorVersioned*, pbk_tensor**);
typedef pbk_error* (*pbk_tensor_import_legacy_fn)(DLManagedTensor*, pbk_tensor**);
typedef pbk_error* (*pbk_tensor_export_fn)(const pbk_tensor*, DLManagedTensorVersioned**);
typedef pbk_error* (*pbk_tensor_export_legacy_fn)(const pbk_tensor*, DLManagedTensor**);
typedef pbk_error* (*pbk_copy_fn)(pbk_context*, const DLTensor*, uint32_t, const DLTensor*);
typedef pbk_error* (*pbk_activation_fn)(pbk_context*, const DLTensor*, int32_t,
                                        const pbk_activation_options*, uint32_t, const DLTensor*);
typedef pbk_error* (*pbk_activation_infer_fn)(pbk_context*, const DLTensor*, int32_t,
                                              const pbk_activation_options*, pbk_tensor_spec*);
typedef pbk_error* (*pbk_activation_backward_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                                 int32_t, const pbk_activation_options*, uint32_t,
                                                 const DLTensor*);
typedef pbk_error* (*pbk_activation_backward_infer_fn)(pbk_context*, const DLTensor*,
                                                       const DLTensor*, int32_t,
                                                       const pbk_activation_options*,
                                                       pbk_tensor_spec*);
typedef pbk_error* (*pbk_add_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                 const pbk_add_options*, uint32_t, const DLTensor*);
typedef pbk_error* (*pbk_add_infer_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                       const pbk_add_options*, pbk_tensor_spec*);
typedef pbk_error* (*pbk_multiply_fn)(pbk_context*, const DLTensor*, const DLTensor*, uint32_t,
                                      const DLTensor*);
typedef pbk_error* (*pbk_multiply_infer_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                            pbk_tensor_spec*);
typedef pbk_error* (*pbk_sum_to_fn)(pbk_context*, const DLTensor*, const int64_t*, size_t, uint32_t,
                                    const DLTensor*);
typedef pbk_error* (*pbk_sum_to_infer_fn)(pbk_context*, const DLTensor*, const int64_t*, size_t,
                                          pbk_tensor_spec*);
typedef pbk_error* (*pbk_cast_fn)(pbk_context*, const DLTensor*, DLDataType, uint32_t,
                                  const DLTensor*);
typedef pbk_error* (*pbk_cast_infer_fn)(pbk_context*, const DLTensor*, DLDataType,
                                        pbk_tensor_spec*);
typedef pbk_error* (*pbk_avg_pool_fn)(pbk_context*, const DLTensor*, const int64_t*, size_t,
                                      const pbk_avg_pool_options*, uint32_t, const DLTensor*);
typedef pbk_error* (*pbk_avg_pool_infer_fn)(pbk_context*, const DLTensor*, const int64_t*, size_t,
                                            const pbk_avg_pool_options*, pbk_tensor_spec*);
typedef pbk_error* (*pbk_avg_pool_backward_fn)(pbk_context*, const DLTensor*, const int64_t*,
                                               size_t, const int64_t*, size_t,
                                               const pbk_avg_pool_options*, uint32_t,
                                               const DLTensor*);
typedef pbk_error* (*pbk_avg_pool_backward_infer_fn)(pbk_context*, const DLTensor*, const int64_t*,
                                                     size_t, const int64_t*, size_t,
                                                     const pbk_avg_pool_options*, pbk_tensor_spec*);
typedef pbk_error* (*pbk_batch_norm_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                        const DLTensor*, const pbk_batch_norm_options*, uint32_t,
                                        const DLTensor*, const DLTensor*, const DLTensor*,
                                        const DLTensor*, const DLTensor*);
typedef pbk_error* (*pbk_batch_norm_infer_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                              const DLTensor*, const pbk_batch_norm_options*,
                                              const DLTensor*, const DLTensor*, pbk_tensor_spec*,
                                              pbk_tensor_spec*, pbk_tensor_spec*);
typedef pbk_error* (*pbk_batch_norm_backward_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                                 const DLTensor*, const DLTensor*, const DLTensor*,
                                                 int32_t, uint32_t, const DLTensor*,
                                                 const DLTensor*, const DLTensor*);
typedef pbk_error* (*pbk_batch_norm_backward_infer_fn)(pbk_context*, const DLTensor*,
                                                       const DLTensor*, const DLTensor*,
                                                       const DLTensor*, const DLTensor*, int32_t,
                                                       pbk_tensor_spec*, pbk_tensor_spec*,
                                                       pbk_tensor_spec*);
typedef pbk_error* (*pbk_batch_norm_stats_fn)(pbk_context*, const DLTensor*, double, uint32_t,
                                              const DLTensor*, const DLTensor*);
typedef pbk_error* (*pbk_batch_norm_stats_infer_fn)(pbk_context*, const DLTensor*, pbk_tensor_spec*,
                                                    pbk_tensor_spec*);
typedef pbk_error* (*pbk_batch_norm_gather_stats_with_counts_fn)(pbk_context*, const DLTensor*,
                                                                 const DLTensor*, const DLTensor*,
                                                                 double, double, uint32_t,
                                                                 const DLTensor*, const DLTensor*,
                                                                 const DLTensor*, const DLTensor*);
typedef pbk_error* (*pbk_batch_norm_gather_stats_with_counts_infer_fn)(
    pbk_context*, const DLTensor*, const DLTensor*, const DLTensor*, pbk_tensor_spec*,
    pbk_tensor_spec*);
typedef pbk_error* (*pbk_batch_norm_elemt_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                              const DLTensor*, const DLTensor*, const DLTensor*,
                                              uint32_t, const DLTensor*);
typedef pbk_error* (*pbk_batch_norm_elemt_infer_fn)(pbk_context*, const DLTensor*,
                                                    pbk_tensor_spec*);
typedef pbk_error* (*pbk_batch_norm_backward_reduce_fn)(pbk_context*, const DLTensor*,
                                                        const DLTensor*, const DLTensor*,
                                                        const DLTensor*, uint32_t, const DLTensor*,
                                                        const DLTensor*, const DLTensor*,
                                                        const DLTensor*);
typedef pbk_error* (*pbk_batch_norm_backward_reduce_infer_fn)(pbk_context*, const DLTensor*,
                                                              const DLTensor*, pbk_tensor_spec*);
typedef pbk_error* (*pbk_batch_norm_backward_elemt_fn)(pbk_context*, const DLTensor*,
                                                       const DLTensor*, const DLTensor*,
                                                       const DLTensor*, const DLTensor*,
                                                       const DLTensor*, const DLTensor*,
                                                       const DLTensor*, uint32_t, const DLTensor*);
typedef pbk_error* (*pbk_batch_norm_backward_elemt_infer_fn)(pbk_context*, const DLTensor*,
                                                             pbk_tensor_spec*);
typedef pbk_error* (*pbk_confusion_transpose_fn)(pbk_context*, const DLTensor*, const int64_t*,
                                                 size_t, const int64_t*, size_t, int32_t, uint32_t,
                                                 const DLTensor*);
typedef pbk_error* (*pbk_confusion_transpose_infer_fn)(pbk_context*, const DLTensor*,
                                                       const int64_t*, size_t, const int64_t*,
                                                       size_t, int32_t, pbk_tensor_spec*);
typedef pbk_error* (*pbk_confusion_transpose_backward_fn)(pbk_context*, const DLTensor*,
                                                          const int64_t*, size_t, const int64_t*,
                                                          size_t, int32_t, uint32_t,
                                                          const DLTensor*);
typedef pbk_error* (*pbk_confusion_transpose_backward_infer_fn)(pbk_context*, const DLTensor*,
                                                                const int64_t*, size_t,
                                                                const int64_t*, size_t, int32_t,
                                                                pbk_tensor_spec*);
typedef pbk_error* (*pbk_convolution_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                         const DLTensor*, const pbk_convolution_options*, uint32_t,
                                         const DLTensor*);
typedef pbk_error* (*pbk_convolution_infer_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                               const DLTensor*, const pbk_convolution_options*,
                                               pbk_tensor_spec*);
typedef pbk_error* (*pbk_convolution_backward_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                                  const DLTensor*, const pbk_convolution_options*,
                                                  uint32_t, const DLTensor*, const DLTensor*,
                                                  const DLTensor*);
typedef pbk_error* (*pbk_convolution_backward_infer_fn)(pbk_context*, const DLTensor*,
                                                        const DLTensor*, const DLTensor*,
                                                        const pbk_convolution_options*,
                                                        pbk_tensor_spec*, pbk_tensor_spec*,
                                                        pbk_tensor_spec*);
typedef pbk_error* (*pbk_ctc_loss_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                      const DLTensor*, const DLTensor*, const pbk_ctc_loss_options*,
                                      uint32_t, const DLTensor*, const DLTensor*);
typedef pbk_error* (*pbk_ctc_loss_infer_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                            const DLTensor*, const DLTensor*,
                                            const pbk_ctc_loss_options*, pbk_tensor_spec*,
                                            pbk_tensor_spec*);
typedef pbk_error* (*pbk_embedding_fn)(pbk_context*, const DLTensor*, const DLTensor*, uint32_t,
                                       const DLTensor*);
typedef pbk_error* (*pbk_embedding_infer_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                             pbk_tensor_spec*);
typedef pbk_error* (*pbk_embedding_backward_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                                int64_t, const pbk_embedding_backward_options*,
                                                uint32_t, const DLTensor*);
typedef pbk_error* (*pbk_embedding_backward_infer_fn)(pbk_context*, const DLTensor*,
                                                      const DLTensor*, int64_t,
                                                      const pbk_embedding_backward_options*,
                                                      pbk_tensor_spec*);
typedef pbk_error* (*pbk_layer_norm_fn)(pbk_context*, const DLTensor*, const int64_t*, size_t,
                                        const DLTensor*, const DLTensor*,
                                        const pbk_layer_norm_options*, uint32_t, const DLTensor*,
                                        const DLTensor*, const DLTensor*);
typedef pbk_error* (*pbk_layer_norm_infer_fn)(pbk_context*, const DLTensor*, const int64_t*, size_t,
                                              const DLTensor*, const DLTensor*,
                                              const pbk_layer_norm_options*, pbk_tensor_spec*,
                                              pbk_tensor_spec*, pbk_tensor_spec*);
typedef pbk_error* (*pbk_layer_norm_backward_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                                 const int64_t*, size_t, const DLTensor*,
                                                 const DLTensor*, const DLTensor*, uint32_t,
                                                 const DLTensor*, const DLTensor*, const DLTensor*);
typedef pbk_error* (*pbk_layer_norm_backward_infer_fn)(pbk_context*, const DLTensor*,
                                                       const DLTensor*, const int64_t*, size_t,
                                                       const DLTensor*, const DLTensor*,
                                                       const DLTensor*, pbk_tensor_spec*,
                                                       pbk_tensor_spec*, pbk_tensor_spec*);
typedef pbk_error* (*pbk_linear_fn)(pbk_context*, const DLTensor*, const DLTensor*, const DLTensor*,
                                    uint32_t, const DLTensor*);
typedef pbk_error* (*pbk_linear_infer_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                          const DLTensor*, pbk_tensor_spec*);
typedef pbk_error* (*pbk_linear_backward_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                             const DLTensor*, uint32_t, const DLTensor*,
                                             const DLTensor*, const DLTensor*);
typedef pbk_error* (*pbk_linear_backward_infer_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                                   const DLTensor*, pbk_tensor_spec*,
                                                   pbk_tensor_spec*, pbk_tensor_spec*);
typedef pbk_error* (*pbk_cross_entropy_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                           const DLTensor*, const pbk_cross_entropy_options*,
                                           uint32_t, const DLTensor*, const DLTensor*);
typedef pbk_error* (*pbk_cross_entropy_infer_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                                 const DLTensor*, const pbk_cross_entropy_options*,
                                                 pbk_tensor_spec*, pbk_tensor_spec*);
typedef pbk_error* (*pbk_mse_loss_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                      const pbk_mse_loss_options*, uint32_t, const DLTensor*,
                                      const DLTensor*);
typedef pbk_error* (*pbk_mse_loss_infer_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                            const pbk_mse_loss_options*, pbk_tensor_spec*,
                                            pbk_tensor_spec*);
typedef pbk_error* (*pbk_binary_cross_entropy_with_logits_fn)(
    pbk_context*, const DLTensor*, const DLTensor*, const DLTensor*, const DLTensor*,
    const pbk_binary_cross_entropy_with_logits_options*, uint32_t, const DLTensor*,
    const DLTensor*);
typedef pbk_error* (*pbk_binary_cross_entropy_with_logits_infer_fn)(
    pbk_context*, const DLTensor*, const DLTensor*, const DLTensor*, const DLTensor*,
    const pbk_binary_cross_entropy_with_logits_options*, pbk_tensor_spec*, pbk_tensor_spec*);
typedef pbk_error* (*pbk_matmul_fn)(pbk_context*, const DLTensor*, const DLTensor*, uint32_t,
                                    const DLTensor*);
typedef pbk_error* (*pbk_matmul_infer_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                          pbk_tensor_spec*);
typedef pbk_error* (*pbk_matmul_backward_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                             const DLTensor*, uint32_t, const DLTensor*,
                                             const DLTensor*);
typedef pbk_error* (*pbk_matmul_backward_infer_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                                   const DLTensor*, pbk_tensor_spec*,
                                                   pbk_tensor_spec*);
typedef pbk_error* (*pbk_max_pool_fn)(pbk_context*, const DLTensor*, const int64_t*, size_t,
                                      const pbk_max_pool_options*, uint32_t, const DLTensor*,
                                      const DLTensor*);
typedef pbk_error* (*pbk_max_pool_infer_fn)(pbk_context*, const DLTensor*, const int64_t*, size_t,
                                            const pbk_max_pool_options*, pbk_tensor_spec*,
                                            pbk_tensor_spec*);
typedef pbk_error* (*pbk_max_pool_backward_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                               const int64_t*, size_t, uint32_t, const DLTensor*);
typedef pbk_error* (*pbk_max_pool_backward_infer_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                                     const int64_t*, size_t, pbk_tensor_spec*);
typedef pbk_error* (*pbk_adam_step_fn)(pbk_context*, const DLTensor* const*, size_t, int64_t,
                                       const pbk_adam_step_options*, uint32_t,
                                       const DLTensor* const*, size_t, const DLTensor* const*,
                                       size_t, const DLTensor* const*, size_t);
typedef pbk_error* (*pbk_adam_step_infer_fn)(pbk_context*, const DLTensor* const*, size_t, int64_t,
                                             const pbk_adam_step_options*, const DLTensor* const*,
                                             size_t, const DLTensor* const*, size_t,
                                             const DLTensor* const*, size_t);
typedef pbk_error* (*pbk_sgd_step_fn)(pbk_context*, const DLTensor* const*, size_t, double,
                                      const pbk_sgd_step_options*, uint32_t, const DLTensor* const*,
                                      size_t, const DLTensor* const*, size_t);
typedef pbk_error* (*pbk_sgd_step_infer_fn)(pbk_context*, const DLTensor* const*, size_t, double,
                                            const pbk_sgd_step_options*, const DLTensor* const*,
                                            size_t, const DLTensor* const*, size_t);
typedef pbk_error* (*pbk_clip_grad_norm_fn)(pbk_context*, double, uint32_t, const DLTensor* const*,
                                            size_t, const DLTensor*);
typedef pbk_error* (*pbk_clip_grad_norm_infer_fn)(pbk_context*, double, const DLTensor* const*,
                                                  size_t, pbk_tensor_spec*);
typedef pbk_error* (*pbk_repeat_interleave_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                               int32_t, uint32_t, const DLTensor*);
typedef pbk_error* (*pbk_repeat_interleave_infer_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                                     int32_t, int64_t, pbk_tensor_spec*);
typedef pbk_error* (*pbk_repeat_interleave_backward_fn)(pbk_context*, const DLTensor*,
                                                        const DLTensor*, const int64_t*, size_t,
                                                        int32_t, uint32_t, const DLTensor*);
typedef pbk_error* (*pbk_repeat_interleave_backward_infer_fn)(pbk_context*, const DLTensor*,
                                                              const DLTensor*, const int64_t*,
                                                              size_t, int32_t, pbk_tensor_spec*);
typedef pbk_error* (*pbk_dropout_fn)(pbk_context*, const DLTensor*, double, uint64_t, uint32_t,
                                     const DLTensor*);
typedef pbk_error* (*pbk_dropout_infer_fn)(pbk_context*, const DLTensor*, double, uint64_t,
                                           pbk_tensor_spec*);
typedef pbk_error* (*pbk_uniform_fn)(pbk_context*, const int64_t*, size_t,
                                     const pbk_uniform_options*, uint32_t, const DLTensor*);
typedef pbk_error* (*pbk_uniform_infer_fn)(pbk_context*, const int64_t*, size_t,
                                           const pbk_uniform_options*, pbk_tensor_spec*);
typedef pbk_error* (*pbk_normal_fn)(pbk_context*, const int64_t*, size_t, const pbk_normal_options*,
                                    uint32_t, const DLTensor*);
typedef pbk_error* (*pbk_normal_infer_fn)(pbk_context*, const int64_t*, size_t,
                                          const pbk_normal_options*, pbk_tensor_spec*);
typedef pbk_error* (*pbk_softmax_fn)(pbk_context*, const DLTensor*, const pbk_softmax_options*,
                                     uint32_t, const DLTensor*);
typedef pbk_error* (*pbk_softmax_infer_fn)(pbk_context*, const DLTensor*,
                                           const pbk_softmax_options*, pbk_tensor_spec*);
typedef pbk_error* (*pbk_softmax_backward_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                              const pbk_softmax_options*, uint32_t,
                                              const DLTensor*);
typedef pbk_error* (*pbk_softmax_backward_infer_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                                    const pbk_softmax_options*, pbk_tensor_spec*);
typedef pbk_error* (*pbk_top_k_fn)(pbk_context*, const DLTensor*, int64_t, const pbk_top_k_options*,
                                   uint32_t, const DLTensor*, const DLTensor*);
typedef pbk_error* (*pbk_top_k_infer_fn)(pbk_context*, const DLTensor*, int64_t,
                                         const pbk_top_k_options*, pbk_tensor_spec*,
                                         pbk_tensor_spec*);
typedef pbk_error* (*pbk_lstm_fn)(pbk_context*, const DLTensor*, const DLTensor*, const DLTensor*,
                                  const DLTensor* const*, size_t, const pbk_lstm_options*, uint32_t,
                                  const DLTensor*, const DLTensor*, const DLTensor*,
                                  const DLTensor*);
typedef pbk_error* (*pbk_lstm_infer_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                        const DLTensor*, const DLTensor* const*, size_t,
                                        const pbk_lstm_options*, pbk_tensor_spec*, pbk_tensor_spec*,
                                        pbk_tensor_spec*, pbk_tensor_spec*);
typedef pbk_error* (*pbk_lstm_tape_size_fn)(pbk_context*, const DLTensor*, const DLTensor* const*,
                                            size_t, const pbk_lstm_options*, int64_t*, int64_t*,
                                            int64_t*);
typedef pbk_error* (*pbk_lstm_backward_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                           const DLTensor*, const DLTensor*, const DLTensor* const*,
                                           size_t, const DLTensor*, const pbk_lstm_options*,
                                           uint32_t, const DLTensor*, const DLTensor*,
                                           const DLTensor*, const DLTensor* const*);
typedef pbk_error* (*pbk_lstm_backward_infer_fn)(pbk_context*, const DLTensor*,
                                                 const DLTensor* const*, size_t,
                                                 const pbk_lstm_options*, pbk_tensor_spec*,
                                                 pbk_tensor_spec*, pbk_tensor_spec*,
                                                 pbk_tensor_spec*);
typedef pbk_error* (*pbk_lstm_gates_fn)(pbk_context*, const DLTensor*, const DLTensor* const*,
                                        size_t, const DLTensor*, const pbk_lstm_options*, uint32_t,
                                        const DLTensor* const*, size_t);
typedef pbk_error* (*pbk_lstm_gates_infer_fn)(pbk_context*, const DLTensor*, const DLTensor* const*,
                                              size_t, const pbk_lstm_options*, pbk_tensor_spec*);
typedef pbk_error* (*pbk_lstm_backward_from_gates_fn)(
    pbk_context*, const DLTensor*, const DLTensor*, const DLTensor*, const DLTensor*,
    const DLTensor*, const DLTensor*, const DLTensor* const*, size_t, const DLTensor* const*,
    size_t, const pbk_lstm_options*, uint32_t, const DLTensor*, const DLTensor*, const DLTensor*,
    const DLTensor* const*);
typedef pbk_error* (*pbk_lstm_init_fn)(pbk_context*, int64_t, int64_t, const pbk_lstm_init_options*,
                                       uint32_t, const DLTensor* const*, size_t);
typedef pbk_error* (*pbk_lstm_init_infer_fn)(pbk_context*, int64_t, int64_t,
                                             const pbk_lstm_init_options*, pbk_tensor_spec*, size_t,
                                             size_t*);
typedef pbk_error* (*pbk_gru_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                 const DLTensor* const*, size_t, const pbk_recurrent_options*,
                                 uint32_t, const DLTensor*, const DLTensor*, const DLTensor*);
typedef pbk_error* (*pbk_gru_infer_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                       const DLTensor* const*, size_t, const pbk_recurrent_options*,
                                       pbk_tensor_spec*, pbk_tensor_spec*, pbk_tensor_spec*);
typedef pbk_error* (*pbk_gru_tape_size_fn)(pbk_context*, const DLTensor*, const DLTensor* const*,
                                           size_t, const pbk_recurrent_options*, int64_t*, int64_t*,
                                           int64_t*);
typedef pbk_error* (*pbk_gru_backward_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                          const DLTensor*, const DLTensor* const*, size_t,
                                          const DLTensor*, const pbk_recurrent_options*, uint32_t,
                                          const DLTensor*, const DLTensor*, const DLTensor* const*);
typedef pbk_error* (*pbk_gru_backward_infer_fn)(pbk_context*, const DLTensor*,
                                                const DLTensor* const*, size_t,
                                                const pbk_recurrent_options*, pbk_tensor_spec*,
                                                pbk_tensor_spec*, pbk_tensor_spec*);
typedef pbk_error* (*pbk_gru_init_fn)(pbk_context*, int64_t, int64_t,
                                      const pbk_recurrent_init_options*, uint32_t,
                                      const DLTensor* const*, size_t);
typedef pbk_error* (*pbk_gru_init_infer_fn)(pbk_context*, int64_t, int64_t,
                                            const pbk_recurrent_init_options*, pbk_tensor_spec*,
                                            size_t, size_t*);
typedef pbk_error* (*pbk_rnn_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                 const DLTensor* const*, size_t, int32_t,
                                 const pbk_recurrent_options*, uint32_t, const DLTensor*,
                                 const DLTensor*, const DLTensor*);
typedef pbk_error* (*pbk_rnn_infer_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                       const DLTensor* const*, size_t, const pbk_recurrent_options*,
                                       pbk_tensor_spec*, pbk_tensor_spec*, pbk_tensor_spec*);
typedef pbk_error* (*pbk_rnn_tape_size_fn)(pbk_context*, const DLTensor*, const DLTensor* const*,
                                           size_t, const pbk_recurrent_options*, int64_t*, int64_t*,
                                           int64_t*);
typedef pbk_error* (*pbk_rnn_backward_fn)(pbk_context*, const DLTensor*, const DLTensor*,
                                          const DLTensor*, const DLTensor* const*, size_t,
                                          const DLTensor*, int32_t, const pbk_recurrent_options*,
                                          uint32_t, const DLTensor*, const DLTensor*,
                                          const DLTensor* const*);
typedef pbk_error* (*pbk_rnn_backward_infer_fn)(pbk_context*, const DLTensor*,
                                                const DLTensor* const*, size_t,
                                                const pbk_recurrent_options*, pbk_tensor_spec*,
                                                pbk_tensor_spec*, pbk_tensor_spec*);
typedef pbk_error* (*pbk_rnn_init_fn)(pbk_context*, int64_t, int64_t,
                                      const pbk_recurrent_init_options*, uint32_t,
                                      const DLTensor* const*, size_t);
typedef pbk_error* (*pbk_rnn_init_infer_fn)(pbk_context*, int64_t, int64_t,
                                            const pbk_recurrent_init_options*, pbk_tensor_spec*,
                                            size_t, size_t*);
typedef pbk_error* (*pbk_save_fn)(pbk_context*, const char*, const pbk_text*,
                                  const DLTensor* const*, size_t, const pbk_text*, const pbk_text*,
                                  size_t);
typedef pbk_error* (*pbk_load_fn)(pbk_context*, const char*, pbk_checkpoint**);
typedef pbk_error* (*pbk_load_bytes_fn)(pbk_context*, const void*, size_t, pbk_checkpoint**);
typedef pbk_error* (*pbk_load_metadata_fn)(pbk_context*, const char*, pbk_checkpoint**);
typedef pbk_error* (*pbk_load_metadata_bytes_fn)(pbk_context*, const void*, size_t,
                                                 pbk_checkpoint**);
typedef void (*pbk_checkpoint_destroy_fn)(pbk_checkpoint*);
typedef int64_t (*pbk_checkpoint_count_fn)(const pbk_checkpoint*);
typedef pbk_error* (*pbk_checkpoint_name_fn)(const pbk_checkpoint*, int64_t, pbk_text*);
typedef const DLTensor* (*pbk_checkpoint_tensor_fn)(const pbk_checkpoint*, const char*, size_t);
typedef pbk_error* (*pbk_checkpoint_spec_fn)(const pbk_checkpoint*, const char*, size_t,
                                             pbk_tensor_spec*);
typedef pbk_error* (*pbk_checkpoint_read_fn)(pbk_context*, const pbk_checkpoint*, const char*,
                                             size_t, const DLTensor*);
typedef int64_t (*pbk_checkpoint_metadata_count_fn)(const pbk_checkpoint*);
typedef pbk_error* (*pbk_checkpoint_metadata_key_fn)(const pbk_checkpoint*, int64_t, pbk_text*);
typedef pbk_error* (*pbk_checkpoint_metadata_fn)(const pbk_checkpoint*, const char*, size_t,
                                                 pbk_text*);
#endif

#ifdef __cplusplus
} /* extern "C" */
#endif

#endif /* PULLBACK_PULLBACK_H_ */
