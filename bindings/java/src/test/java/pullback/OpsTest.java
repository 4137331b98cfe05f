package pullback;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static pullback.DataType.FLOAT32;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class OpsTest extends WithContext {
  private final List<Tensor> params =
      Lstm.init(context, 3, 4, LstmInitOptions.builder().numLayers(2).seed(1).build());
  private final Tensor x = filled(1, 5, 2, 3);
  private final Tensor gradY = filled(1, 5, 2, 4);

  private static LstmOptions.Builder twoLayers() {
    return LstmOptions.builder().numLayers(2);
  }

  private Lstm.Gradients backward(Lstm.Tape tape) {
    return Lstm.backward(context, gradY, null, null, x, params, tape);
  }

  @Test
  void gradientsAccumulateAndNullOnesAreSkipped() {
    Tensor gradA = filled(10, 1, 1);
    Matmul.backward(context, filled(2, 1, 1), filled(3, 1, 1), filled(4, 1, 1),
        new Matmul.Gradients(gradA, null), GradientMode.ACCUMULATE);
    assertArrayEquals(floats(18), gradA.toFloatArray());
  }

  @Test
  void aReusedTapeKeepsTheSeedAndLengthsOfItsLastPass() {
    Tensor lengths = Tensor.of(new int[] {5, 2});
    LstmOptions options = twoLayers().dropout(0.5).lengths(lengths).build();
    Lstm.Result result = Lstm.forward(context, x, null, null, params, options);
    float[] first = result.y().toFloatArray();
    Lstm.forward(context, x, null, null, params, options, result);
    assertFalse(Arrays.equals(first, result.y().toFloatArray()));

    lengths.copyFrom(new int[] {1, 1});
    Lstm.Result again = Lstm.forward(context, x, null, null, params, result.tape().options());
    assertArrayEquals(result.y().toFloatArray(), again.y().toFloatArray());
    assertArrayEquals(backward(again.tape()).gradX().toFloatArray(),
        backward(result.tape()).gradX().toFloatArray());
  }

  @Test
  void aTapeIsOptionalOrTheCallersOwn() {
    LstmOptions inference = twoLayers().dropout(0.5).train(false).keepTape(false).build();
    Lstm.Result result = Lstm.forward(context, x, null, null, params, inference);
    assertNull(result.tape());

    LstmOptions options = twoLayers().build();
    Lstm.TapeSize size = Lstm.tapeSize(context, x, params, options);
    Lstm.Tape tape = new Lstm.Tape(
        Tensor.zeros(DataType.UINT8, size.fixed() + 10 * size.perRow() + 2 * size.perSequence()));
    assertThrows(IllegalStateException.class, () -> backward(tape));
    Tensor y = filled(0, 5, 2, 4);
    Lstm.forward(context, x, null, null, params, options, new Lstm.Result(y, null, null, tape));
    assertArrayEquals(result.y().toFloatArray(), y.toFloatArray());
  }

  @Test
  void aRefusalNamesTheOpAndTheArgument() {
    assertRefused("matmul: ", () -> Matmul.forward(context, x, x));
    assertRefused("matmul: a ", () -> Matmul.forward(context, null, x));
    assertRefused("threads", () -> Context.builder().threads(-1).build());
    Lstm.Tape tape = Lstm.forward(context, x, null, null, params, twoLayers().build()).tape();
    Lstm.Gradients tooFew = new Lstm.Gradients(null, null, null, List.of());
    assertRefused("grad_params has 0 tensors, expected 8", () ->
        Lstm.backward(context, gradY, null, null, x, params, tape, tooFew, GradientMode.OVERWRITE));
  }

  @Test
  void aMissingNpuIsReported() {
    assertEquals(PullbackException.Code.DEVICE_UNAVAILABLE,
        assertThrows(PullbackException.class, () -> {
          try (Context far = Context.builder().npuDevice(999).build()) {
            Tensor.allocate(far, Device.npu(999), FLOAT32, 1);
          }
        }).code());
  }

  @Test
  void anAbsurdNumberOfLayersIsRefusedAtOnce() {
    for (int layers : new int[] {100_000_000, Integer.MAX_VALUE}) {
      LstmInitOptions options = LstmInitOptions.builder().numLayers(layers).build();
      Error error = assertThrows(OutOfMemoryError.class, () -> Lstm.init(context, 1, 1, options));
      assertEquals("lstm_init: " + 4L * layers + " parameters would not fit the heap",
          error.getMessage());
    }
  }
}
