package pullback;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static pullback.DataType.FLOAT32;

import java.util.Arrays;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.function.Executable;

/** A context for each test, and what most tests need beside it. */
abstract class WithContext {
  final Context context = Context.create();

  @AfterEach
  void closeContext() {
    context.close();
  }

  static float[] floats(float... values) {
    return values;
  }

  static long[] longs(long... values) {
    return values;
  }

  static Tensor filled(float value, long... shape) {
    Tensor tensor = Tensor.zeros(FLOAT32, shape);
    float[] values = tensor.toFloatArray();
    Arrays.fill(values, value);
    return tensor.copyFrom(values);
  }

  static void assertRefused(String reason, Executable call) {
    String message = assertThrows(IllegalArgumentException.class, call).getMessage();
    assertTrue(message.contains(reason), message);
  }
}
