/* Pullback: the gradient kernels of a deep-learning framework, on DLPack tensors.
 *
 * What holds for every op
 *   Arguments  come in the order: context, inputs, settings, flags, outputs.
 *   Inputs     are any valid DLTensor: NULL, zero or negative strides, a byte offset, element
 *              alignment only, rank 0, or empty with NULL data.
 *   Outputs    belong to the caller and may be strided. A NULL output is not computed. An output
 *              may overlap neither itself nor the byte range of another argument.
 *   Devices    Host tensors run on the CPU; kDLExtDev (12) and kDLAscend (21) tensors on an NPU.
 *              Counts, lengths and resets may always be on the host.
 *   Ownership  Tensors are borrowed. On an NPU their data must live until the stream has run.
 *   Threads    Any number may call at once, on one context or several.
 *   Returns    NULL on success, otherwise an error for the caller to pass to pbk_error_destroy.
 *              A refused call writes nothing. The library never aborts or throws, and prints only
 *              under PULLBACK_VERBOSE=1.
 *
 * pbk_<op>_infer takes an op's inputs, whose data may be NULL, and describes the outputs to
 * allocate. A NULL spec is skipped.
 *
 * Versions: the minor version rises when a symbol, a flag or a trailing option is added. Nothing
 * that was released changes its meaning, number or layout within libpullback.so.1. */
#ifndef PULLBACK_PULLBACK_H_
#define PULLBACK_PULLBACK_H_

#include <dlpack/dlpack.h>
#include <stddef.h>
#include <stdint.h>

#define PBK_VERSION_MAJOR 1
#define PBK_VERSION_MINOR 0
#define PBK_VERSION_PATCH 0

#ifndef PBK_API
#define PBK_API __attribute__((visibility("default")))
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
  PBK_INTERNAL = 6
} pbk_code;

/* PBK_OK for NULL. */
PBK_API pbk_code pbk_error_code(const pbk_error* error);

/* "op: argument, what came, what was expected". Lives as long as the error; "" for NULL. */
PBK_API const char* pbk_error_message(const pbk_error* error);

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
 * CANN is loaded on first use. This back end has run only against a stand-in for CANN, never on
 * hardware. An op on NPU tensors returns once its work is queued on the context's stream. */

/* The number of NPUs, their chip (a static string such as "Ascend910B3"), and CANN's version as
 * major * 10^7 + minor * 10^5 + patch * 10^3, or 0 if it does not say. Each may be NULL. Without
 * CANN or a device, the error says what is missing. */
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

/* ---- matmul ---------------------------------------------------------------------------------- */

/* out = a @ b by NumPy's rules: 1-D operands, broadcast batch axes. One dtype throughout: float16,
 * bfloat16, float32, float64, complex64 or complex128. */
PBK_API pbk_error* pbk_matmul(pbk_context* context, const DLTensor* a, const DLTensor* b,
                              uint32_t flags, const DLTensor* out);
PBK_API pbk_error* pbk_matmul_infer(pbk_context* context, const DLTensor* a, const DLTensor* b,
                                    pbk_tensor_spec* out);

/* grad_a = grad @ b^H and grad_b = a^H @ grad, each summed into its operand's shape. Takes
 * PBK_ACCUMULATE. The gradients of 16-bit inputs may be float32. */
PBK_API pbk_error* pbk_matmul_backward(pbk_context* context, const DLTensor* grad,
                                       const DLTensor* a, const DLTensor* b, uint32_t flags,
                                       const DLTensor* grad_a, const DLTensor* grad_b);
PBK_API pbk_error* pbk_matmul_backward_infer(pbk_context* context, const DLTensor* grad,
                                             const DLTensor* a, const DLTensor* b,
                                             pbk_tensor_spec* grad_a, pbk_tensor_spec* grad_b);

/* ---- repeat_interleave ----------------------------------------------------------------------- */

/* The `dim` that flattens the input first, as dim=None does in Python. */
#define PBK_FLATTEN (-2147483647 - 1)

/* Repeats each slice of x along dim. `repeats` is int32 or int64: one count (rank 0, or a single
 * element), or a count per slice. x has any whole-byte dtype. */
PBK_API pbk_error* pbk_repeat_interleave(pbk_context* context, const DLTensor* x,
                                         const DLTensor* repeats, int32_t dim, uint32_t flags,
                                         const DLTensor* out);
/* output_size is the new length of the axis, or -1 to add up `repeats`, which then needs data. */
PBK_API pbk_error* pbk_repeat_interleave_infer(pbk_context* context, const DLTensor* x,
                                               const DLTensor* repeats, int32_t dim,
                                               int64_t output_size, pbk_tensor_spec* out);

/* Sums each run of grad, a float tensor, into the slice that it repeats. */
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

/* ---- confusion_transpose --------------------------------------------------------------------- */

/* x.permute(perm).reshape(shape) if transpose_first, otherwise x.reshape(shape).permute(perm).
 * Axes may be negative, and one size may be -1. x has any whole-byte dtype. */
PBK_API pbk_error* pbk_confusion_transpose(pbk_context* context, const DLTensor* x,
                                           const int64_t* perm, size_t perm_rank,
                                           const int64_t* shape, size_t shape_rank,
                                           int32_t transpose_first, uint32_t flags,
                                           const DLTensor* out);
PBK_API pbk_error* pbk_confusion_transpose_infer(pbk_context* context, const DLTensor* x,
                                                 const int64_t* perm, size_t perm_rank,
                                                 const int64_t* shape, size_t shape_rank,
                                                 int32_t transpose_first, pbk_tensor_spec* out);

/* The inverse. perm and transpose_first are the forward's own (torch_npu negates the flag), and
 * input_shape is the shape of the forward's x. */
PBK_API pbk_error* pbk_confusion_transpose_backward(pbk_context* context, const DLTensor* grad,
                                                    const int64_t* perm, size_t perm_rank,
                                                    const int64_t* input_shape, size_t input_rank,
                                                    int32_t transpose_first, uint32_t flags,
                                                    const DLTensor* grad_x);
PBK_API pbk_error* pbk_confusion_transpose_backward_infer(
    pbk_context* context, const DLTensor* grad, const int64_t* perm, size_t perm_rank,
    const int64_t* input_shape, size_t input_rank, int32_t transpose_first,
    pbk_tensor_spec* grad_x);

/* ---- batch_norm ------------------------------------------------------------------------------
 * x is [N, C, ...] in any memory layout. Per-channel tensors are [C], each of any float dtype;
 * their specs say float32, or float64 for float64 input. `counts` holds each rank's N times its
 * spatial size, as integers or as floats that are whole numbers. */

/* This rank's mean, and invstd = 1 / sqrt(biased variance + eps). Both are 0 for an empty x. */
PBK_API pbk_error* pbk_batch_norm_stats(pbk_context* context, const DLTensor* x, double eps,
                                        uint32_t flags, const DLTensor* mean,
                                        const DLTensor* invstd);
PBK_API pbk_error* pbk_batch_norm_stats_infer(pbk_context* context, const DLTensor* x,
                                              pbk_tensor_spec* mean, pbk_tensor_spec* invstd);

/* Merges the statistics of R ranks, [R, C] with counts [R], or [C] for one rank; ranks of count 0
 * are ignored. running_mean and running_var move toward the mean and the unbiased variance by
 * `momentum`, in place. */
PBK_API pbk_error* pbk_batch_norm_gather_stats_with_counts(
    pbk_context* context, const DLTensor* mean, const DLTensor* invstd, const DLTensor* counts,
    double momentum, double eps, uint32_t flags, const DLTensor* running_mean,
    const DLTensor* running_var, const DLTensor* global_mean, const DLTensor* global_invstd);
PBK_API pbk_error* pbk_batch_norm_gather_stats_with_counts_infer(
    pbk_context* context, const DLTensor* mean, const DLTensor* invstd, const DLTensor* counts,
    pbk_tensor_spec* global_mean, pbk_tensor_spec* global_invstd);

/* out = (x - mean) * invstd * weight + bias. weight and bias may be NULL. The spec keeps the
 * memory order of x. */
PBK_API pbk_error* pbk_batch_norm_elemt(pbk_context* context, const DLTensor* x,
                                        const DLTensor* weight, const DLTensor* bias,
                                        const DLTensor* mean, const DLTensor* invstd,
                                        uint32_t flags, const DLTensor* out);
PBK_API pbk_error* pbk_batch_norm_elemt_infer(pbk_context* context, const DLTensor* x,
                                              pbk_tensor_spec* out);

/* This rank's sum_dy = grad_bias = sum(grad), sum_dy_xmu = sum(grad * (x - mean)) and
 * grad_weight = sum_dy_xmu * invstd. */
PBK_API pbk_error* pbk_batch_norm_backward_reduce(
    pbk_context* context, const DLTensor* grad, const DLTensor* x, const DLTensor* mean,
    const DLTensor* invstd, uint32_t flags, const DLTensor* sum_dy, const DLTensor* sum_dy_xmu,
    const DLTensor* grad_weight, const DLTensor* grad_bias);
/* One spec serves all four outputs. As in torch_npu, it says float16 when x and mean both are. */
PBK_API pbk_error* pbk_batch_norm_backward_reduce_infer(pbk_context* context, const DLTensor* x,
                                                        const DLTensor* mean,
                                                        pbk_tensor_spec* sums);

/* The gradient of x, from sum_dy and sum_dy_xmu added up over all ranks. weight may be NULL. The
 * spec keeps the memory order of x. */
PBK_API pbk_error* pbk_batch_norm_backward_elemt(pbk_context* context, const DLTensor* grad,
                                                 const DLTensor* x, const DLTensor* mean,
                                                 const DLTensor* invstd, const DLTensor* weight,
                                                 const DLTensor* sum_dy, const DLTensor* sum_dy_xmu,
                                                 const DLTensor* counts, uint32_t flags,
                                                 const DLTensor* grad_x);
PBK_API pbk_error* pbk_batch_norm_backward_elemt_infer(pbk_context* context, const DLTensor* x,
                                                       pbk_tensor_spec* grad_x);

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

/* The backward pass, with the forward's x, params and options. The tape is only read. Each of
 * grad_y, grad_hy and grad_cy may be NULL for zeros. grad_params is NULL, or param_count outputs
 * that may each be NULL; for 16-bit inputs they may be float32. PBK_ACCUMULATE applies to
 * grad_params alone. */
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

/* ---- Function pointers ------------------------------------------------------------------------
 * For dlsym: pbk_matmul_fn is the type of &pbk_matmul, and so on for every call. */
#ifndef SWIG
#define PBK_POINTER_TYPE(function) typedef __typeof__(&(function)) function##_fn
PBK_POINTER_TYPE(pbk_version);
PBK_POINTER_TYPE(pbk_error_code);
PBK_POINTER_TYPE(pbk_error_message);
PBK_POINTER_TYPE(pbk_error_destroy);
PBK_POINTER_TYPE(pbk_context_create);
PBK_POINTER_TYPE(pbk_context_destroy);
PBK_POINTER_TYPE(pbk_context_threads);
PBK_POINTER_TYPE(pbk_context_isa);
PBK_POINTER_TYPE(pbk_context_release_memory);
PBK_POINTER_TYPE(pbk_npu_query);
PBK_POINTER_TYPE(pbk_context_synchronize);
PBK_POINTER_TYPE(pbk_context_npu_calls);
PBK_POINTER_TYPE(pbk_tensor_create);
PBK_POINTER_TYPE(pbk_tensor_destroy);
PBK_POINTER_TYPE(pbk_tensor_view);
PBK_POINTER_TYPE(pbk_tensor_is_read_only);
PBK_POINTER_TYPE(pbk_tensor_import);
PBK_POINTER_TYPE(pbk_tensor_import_legacy);
PBK_POINTER_TYPE(pbk_tensor_export);
PBK_POINTER_TYPE(pbk_tensor_export_legacy);
PBK_POINTER_TYPE(pbk_copy);
PBK_POINTER_TYPE(pbk_matmul);
PBK_POINTER_TYPE(pbk_matmul_infer);
PBK_POINTER_TYPE(pbk_matmul_backward);
PBK_POINTER_TYPE(pbk_matmul_backward_infer);
PBK_POINTER_TYPE(pbk_repeat_interleave);
PBK_POINTER_TYPE(pbk_repeat_interleave_infer);
PBK_POINTER_TYPE(pbk_repeat_interleave_backward);
PBK_POINTER_TYPE(pbk_repeat_interleave_backward_infer);
PBK_POINTER_TYPE(pbk_confusion_transpose);
PBK_POINTER_TYPE(pbk_confusion_transpose_infer);
PBK_POINTER_TYPE(pbk_confusion_transpose_backward);
PBK_POINTER_TYPE(pbk_confusion_transpose_backward_infer);
PBK_POINTER_TYPE(pbk_batch_norm_stats);
PBK_POINTER_TYPE(pbk_batch_norm_stats_infer);
PBK_POINTER_TYPE(pbk_batch_norm_gather_stats_with_counts);
PBK_POINTER_TYPE(pbk_batch_norm_gather_stats_with_counts_infer);
PBK_POINTER_TYPE(pbk_batch_norm_elemt);
PBK_POINTER_TYPE(pbk_batch_norm_elemt_infer);
PBK_POINTER_TYPE(pbk_batch_norm_backward_reduce);
PBK_POINTER_TYPE(pbk_batch_norm_backward_reduce_infer);
PBK_POINTER_TYPE(pbk_batch_norm_backward_elemt);
PBK_POINTER_TYPE(pbk_batch_norm_backward_elemt_infer);
PBK_POINTER_TYPE(pbk_lstm);
PBK_POINTER_TYPE(pbk_lstm_infer);
PBK_POINTER_TYPE(pbk_lstm_tape_size);
PBK_POINTER_TYPE(pbk_lstm_backward);
PBK_POINTER_TYPE(pbk_lstm_backward_infer);
PBK_POINTER_TYPE(pbk_lstm_gates);
PBK_POINTER_TYPE(pbk_lstm_gates_infer);
PBK_POINTER_TYPE(pbk_lstm_backward_from_gates);
PBK_POINTER_TYPE(pbk_lstm_init);
PBK_POINTER_TYPE(pbk_lstm_init_infer);
#undef PBK_POINTER_TYPE
#endif

#ifdef __cplusplus
} /* extern "C" */
#endif

#endif /* PULLBACK_PULLBACK_H_ */
