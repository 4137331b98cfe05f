/* Fits a line to five points by gradient descent.
 *
 *   cc fit_line.c $(pkg-config --cflags --libs pullback) */

#include <pullback/pullback.h>
#include <stdio.h>
#include <stdlib.h>

enum { kPoints = 5, kWeights = 2, kSteps = 200 };
static const float kLearningRate = 0.05F;

static void check(pbk_error* error) {
  if (!error) return;
  fprintf(stderr, "%s\n", pbk_error_message(error));
  pbk_error_destroy(error);
  exit(EXIT_FAILURE);
}

int main(void) {
  /* A column of ones beside x makes the second weight the intercept. */
  const float x_data[kPoints][kWeights] = {{-2, 1}, {-1, 1}, {0, 1}, {1, 1}, {2, 1}};
  const float targets[kPoints] = {-0.9F, 0.8F, 3.2F, 4.8F, 7.1F};
  float w_data[kWeights] = {0}, y_data[kPoints], grad_y_data[kPoints], grad_w_data[kWeights];

  const int64_t x_shape[] = {kPoints, kWeights}, w_shape[] = {kWeights}, y_shape[] = {kPoints};
  const DLTensor x = pbk_host_tensor(x_data, kDLFloat, 32, 2, x_shape);
  const DLTensor w = pbk_host_tensor(w_data, kDLFloat, 32, 1, w_shape);
  const DLTensor y = pbk_host_tensor(y_data, kDLFloat, 32, 1, y_shape);
  const DLTensor grad_w = pbk_host_tensor(grad_w_data, kDLFloat, 32, 1, w_shape);
  const DLTensor grad_y = pbk_host_tensor(grad_y_data, kDLFloat, 32, 1, y_shape);

  pbk_context* context = NULL;
  check(pbk_context_create(NULL, &context));
  for (int step = 0; step < kSteps; ++step) {
    check(pbk_matmul(context, &x, &w, 0, &y));
    /* The gradient of half the squared error. x is data, so its own gradient is left out. */
    for (int i = 0; i < kPoints; ++i) grad_y_data[i] = y_data[i] - targets[i];
    check(pbk_matmul_backward(context, &grad_y, &x, &w, 0, NULL, &grad_w));
    for (int i = 0; i < kWeights; ++i) w_data[i] -= kLearningRate * grad_w_data[i];
  }
  pbk_context_destroy(context);

  printf("y = %.3f x + %.3f\n", w_data[0], w_data[1]);
  return EXIT_SUCCESS;
}
