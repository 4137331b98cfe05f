/* The header as strict C99, and the numbers and offsets that compiled callers depend on. */
#include <pullback/pullback.h>
#include <stdio.h>
#include <string.h>

static int failures;

static void expect(int holds, const char* condition) {
  if (holds) return;
  fprintf(stderr, "failed: %s\n", condition);
  ++failures;
}

#define EXPECT(condition) expect(condition, #condition)
#define EXPECT_OFFSET(type, field, bytes) EXPECT(offsetof(type, field) == (bytes))

static void check_numbers(void) {
  EXPECT(PBK_OK == 0 && PBK_INVALID_ARGUMENT == 1 && PBK_UNSUPPORTED == 2);
  EXPECT(PBK_OUT_OF_MEMORY == 3 && PBK_DEVICE_UNAVAILABLE == 4);
  EXPECT(PBK_DEVICE_FAILURE == 5 && PBK_INTERNAL == 6);
  EXPECT(PBK_FALLBACK_ALLOW == 0 && PBK_FALLBACK_FORBID == 1);
  EXPECT(PBK_ACCUMULATE == 1 && PBK_FLATTEN == INT32_MIN);
}

static void check_tensor_spec(void) {
  EXPECT_OFFSET(pbk_tensor_spec, dtype, 8);
  EXPECT_OFFSET(pbk_tensor_spec, ndim, 12);
  EXPECT_OFFSET(pbk_tensor_spec, shape, 16);
  EXPECT_OFFSET(pbk_tensor_spec, strides, 272);
  EXPECT(sizeof(pbk_tensor_spec) == 528);
}

static void check_context_options(void) {
  const pbk_context_options options = PBK_CONTEXT_OPTIONS_INIT;
  EXPECT(options.struct_size == 48 && options.threads == 0 && options.parallel_for == NULL);
  EXPECT_OFFSET(pbk_context_options, threads, 8);
  EXPECT_OFFSET(pbk_context_options, fallback, 12);
  EXPECT_OFFSET(pbk_context_options, npu_device, 16);
  EXPECT_OFFSET(pbk_context_options, npu_stream, 24);
  EXPECT_OFFSET(pbk_context_options, parallel_for, 32);
  EXPECT_OFFSET(pbk_context_options, parallel_for_data, 40);
}

static void check_lstm_options(void) {
  const pbk_lstm_options options = PBK_LSTM_OPTIONS_INIT;
  EXPECT(options.struct_size == 72 && options.num_layers == 1 && options.train == 1);
  EXPECT_OFFSET(pbk_lstm_options, num_layers, 8);
  EXPECT_OFFSET(pbk_lstm_options, bidirectional, 12);
  EXPECT_OFFSET(pbk_lstm_options, batch_first, 16);
  EXPECT_OFFSET(pbk_lstm_options, train, 20);
  EXPECT_OFFSET(pbk_lstm_options, dropout, 24);
  EXPECT_OFFSET(pbk_lstm_options, has_seed, 32);
  EXPECT_OFFSET(pbk_lstm_options, seed, 40);
  EXPECT_OFFSET(pbk_lstm_options, batch_sizes, 48);
  EXPECT_OFFSET(pbk_lstm_options, lengths, 56);
  EXPECT_OFFSET(pbk_lstm_options, resets, 64);
}

static void check_lstm_init_options(void) {
  const pbk_lstm_init_options options = PBK_LSTM_INIT_OPTIONS_INIT;
  EXPECT(options.struct_size == 40 && options.bias == 1 && options.dtype.bits == 32);
  EXPECT_OFFSET(pbk_lstm_init_options, num_layers, 8);
  EXPECT_OFFSET(pbk_lstm_init_options, bias, 12);
  EXPECT_OFFSET(pbk_lstm_init_options, bidirectional, 16);
  EXPECT_OFFSET(pbk_lstm_init_options, dtype, 20);
  EXPECT_OFFSET(pbk_lstm_init_options, proj_size, 24);
  EXPECT_OFFSET(pbk_lstm_init_options, seed, 32);
}

static void check_version(void) {
  const pbk_version_fn version = pbk_version;
  char expected[32];
  snprintf(expected, sizeof expected, "%d.%d.%d", PBK_VERSION_MAJOR, PBK_VERSION_MINOR,
           PBK_VERSION_PATCH);
  EXPECT(strcmp(version(), expected) == 0);
}

int main(void) {
  check_numbers();
  check_tensor_spec();
  check_context_options();
  check_lstm_options();
  check_lstm_init_options();
  check_version();
  return failures != 0;
}
