/* A program of release 1.0, built against the header of that release, which lies beside it. The
 * values are worked by hand. Neither file may change. */
#include <math.h>
#include <pullback/pullback.h>
#include <string.h>

#include "../../support/check.h"

#define LIST(...) ((const int64_t[]){__VA_ARGS__})
#define RANK(...) (sizeof LIST(__VA_ARGS__) / sizeof(int64_t))
#define FLOATS(data, ...) \
  ((const DLTensor[]){pbk_host_tensor(data, kDLFloat, 32, RANK(__VA_ARGS__), LIST(__VA_ARGS__))})
#define VALUES(...) ((const float[]){__VA_ARGS__})
#define EXPECT(data, ...) \
  CHECK(agree(data, VALUES(__VA_ARGS__), sizeof VALUES(__VA_ARGS__) / sizeof(float)))

static pbk_context* context;
static const float x[] = {1, 2, 3, 4};
static float a[8], b[8], c[8], d[8];

static int agree(const float* actual, const float* expected, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    if (!(fabsf(actual[i] - expected[i]) < 1e-5F)) return 0;
  }
  return 1;
}

static void matmul(void) {
  const DLTensor* m = FLOATS(x, 2, 2);
  CHECK(!pbk_matmul(context, m, m, 0, FLOATS(a, 2, 2)));
  EXPECT(a, 7, 10, 15, 22);
  CHECK(!pbk_matmul_backward(context, m, m, m, PBK_ACCUMULATE, FLOATS(a, 2, 2), NULL));
  EXPECT(a, 12, 21, 26, 47);

  pbk_error* error = pbk_matmul(context, m, FLOATS(x, 4), 0, FLOATS(a, 2));
  CHECK(pbk_error_code(error) == PBK_INVALID_ARGUMENT);
  CHECK(strncmp(pbk_error_message(error), "matmul: ", 8) == 0);
  pbk_error_destroy(error);
}

static void repeat_interleave(void) {
  const DLTensor counts = pbk_host_tensor(LIST(2, 0, 1, 1), kDLInt, 64, 1, LIST(4));
  CHECK(!pbk_repeat_interleave(context, FLOATS(x, 2, 2), &counts, PBK_FLATTEN, 0, FLOATS(a, 4)));
  EXPECT(a, 1, 1, 3, 4);
  CHECK(!pbk_repeat_interleave_backward(context, FLOATS(x, 4), &counts, LIST(2, 2), 2, PBK_FLATTEN,
                                        0, FLOATS(a, 2, 2)));
  EXPECT(a, 3, 0, 3, 4);
}

static void confusion_transpose(void) {
  pbk_tensor_spec spec;
  pbk_tensor* out = NULL;
  const DLTensor* m = FLOATS(x, 2, 2);
  CHECK(!pbk_confusion_transpose_infer(context, m, LIST(1, 0), 2, LIST(-1), 1, 1, &spec));
  CHECK(!pbk_tensor_create(context, &spec, &out));
  const DLTensor* flat = pbk_tensor_view(out);
  CHECK(!pbk_confusion_transpose(context, m, LIST(1, 0), 2, LIST(-1), 1, 1, 0, flat));
  EXPECT(flat->data, 1, 3, 2, 4);
  CHECK(!pbk_confusion_transpose_backward(context, flat, LIST(1, 0), 2, LIST(2, 2), 2, 1, 0,
                                          FLOATS(a, 2, 2)));
  EXPECT(a, 1, 2, 3, 4);
  pbk_tensor_destroy(out);
}

static void batch_norm(void) {
  const DLTensor *m = FLOATS(x, 2, 2), *mean = FLOATS(a, 2), *invstd = FLOATS(b, 2);
  CHECK(!pbk_batch_norm_stats(context, m, 3, 0, mean, invstd));
  EXPECT(a, 2, 3);
  EXPECT(b, 0.5F, 0.5F);
  CHECK(!pbk_batch_norm_elemt(context, m, NULL, NULL, mean, invstd, 0, FLOATS(c, 2, 2)));
  EXPECT(c, -0.5F, -0.5F, 0.5F, 0.5F);
  CHECK(!pbk_batch_norm_backward_reduce(context, m, m, mean, invstd, 0, FLOATS(c, 2), NULL,
                                        FLOATS(d, 2), NULL));
  EXPECT(c, 4, 6);
  EXPECT(d, 1, 1);
}

/* With weights of 0 each gate is 1/2, so the cell halves at each step. */
static void lstm(void) {
  float w_ih[4], w_hh[4];
  const DLTensor* params[] = {FLOATS(w_ih, 4, 1), FLOATS(w_hh, 4, 1)};
  pbk_lstm_init_options init = PBK_LSTM_INIT_OPTIONS_INIT;
  init.bias = 0;
  CHECK(!pbk_lstm_init(context, 1, 1, &init, 0, params, 2));
  CHECK(w_ih[0] != w_ih[1] && fabsf(w_hh[3]) <= 1);
  memset(w_ih, 0, sizeof w_ih);
  memset(w_hh, 0, sizeof w_hh);

  pbk_lstm_options options = PBK_LSTM_OPTIONS_INIT;
  options.batch_first = 1;
  options.lengths = FLOATS(VALUES(2), 1);
  const DLTensor *input = FLOATS(x, 1, 3, 1), *c0 = FLOATS(VALUES(2), 1, 1, 1);
  pbk_tensor_spec spec;
  pbk_tensor* tape = NULL;
  CHECK(!pbk_lstm_infer(context, input, NULL, c0, params, 2, &options, NULL, NULL, NULL, &spec));
  CHECK(!pbk_tensor_create(context, &spec, &tape));
  CHECK(!pbk_lstm(context, input, NULL, c0, params, 2, &options, 0, FLOATS(a, 1, 3, 1), NULL,
                  FLOATS(b, 1, 1, 1), pbk_tensor_view(tape)));
  EXPECT(a, 0.380797F, 0.231059F, 0); /* tanh(1) / 2 and tanh(1/2) / 2 */
  EXPECT(b, 0.5F);
  CHECK(!pbk_lstm_backward(context, NULL, NULL, c0, input, params, 2, pbk_tensor_view(tape),
                           &options, 0, NULL, NULL, FLOATS(c, 1, 1, 1), NULL));
  EXPECT(c, 0.5F);
  pbk_tensor_destroy(tape);
}

int main(void) {
  CHECK(PBK_VERSION_MAJOR == 1 && PBK_VERSION_MINOR == 0);
  pbk_context_options options = PBK_CONTEXT_OPTIONS_INIT;
  options.threads = 3;
  CHECK(!pbk_context_create(&options, &context));
  CHECK(pbk_context_threads(context) == 3);
  matmul();
  repeat_interleave();
  confusion_transpose();
  batch_norm();
  lstm();
  pbk_context_destroy(context);
  return 0;
}
