#ifndef PULLBACK_CORE_CPU_LSTM_BACKWARD_H_
#define PULLBACK_CORE_CPU_LSTM_BACKWARD_H_

#include "core/cpu/lstm/saved.h"

namespace pullback::cpu {

// tanh_c is [L*D * rows, H], or absent to have it computed from c.
template <class T>
void RunBackward(Job& job, const Lstm& lstm, const Schedule& schedule, const Saved<T>& saved,
                 Rows<T> tanh_c, const LstmGradients& gradients);

}  // namespace pullback::cpu

#endif  // PULLBACK_CORE_CPU_LSTM_BACKWARD_H_
