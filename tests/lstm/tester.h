// Compares every LSTM call with the reference.
#ifndef PULLBACK_TESTS_LSTM_TESTER_H_
#define PULLBACK_TESTS_LSTM_TESTER_H_

#include "tests/lstm/call.h"
#include "tests/reference/lstm.h"

namespace pullback::test {

// The call's inputs in the reference's form, with zeros for those that are absent.
reference::Lstm ReferenceInputs(const LstmCall& call);
reference::LstmOutputs ReferenceGrads(const LstmCall& call);

// Checks the _infer calls, the forward with and without a tape, and the backward. If the call has
// gates, it also checks pbk_lstm_gates, and the backward from the reference's own gates.
void CheckLstm(const LstmCall& call, Targets targets = ForEachTarget);
void CheckLstm(const LstmCase& config, Targets targets = ForEachTarget);

}  // namespace pullback::test

#endif  // PULLBACK_TESTS_LSTM_TESTER_H_
