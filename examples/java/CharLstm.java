import static pullback.DataType.FLOAT32;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import pullback.Context;
import pullback.Lstm;
import pullback.LstmInitOptions;
import pullback.LstmOptions;
import pullback.Matmul;
import pullback.Tensor;

/**
 * Trains an LSTM to predict the next byte of a file, then lets it write. From the checkout's root:
 *
 * <pre>java -cp build/dev/bindings/java/pullback.jar examples/java/CharLstm.java [FILE]</pre>
 */
final class CharLstm {
  static final int BYTES = 256, HIDDEN = 96, TIME = 32, BATCH = 16, STEPS = 300;
  static final int MAX_TEXT = 16 << 20; // Far more than training gets to see.
  static final Random RANDOM = new Random(0);

  final Context context;
  final List<Tensor> params;
  final Tensor readout = Tensor.zeros(FLOAT32, HIDDEN, BYTES);
  final List<Adam> optimisers = new ArrayList<>(); // One for each of params, then the readout's.

  CharLstm(Context context) {
    this.context = context;
    params = Lstm.init(context, BYTES, HIDDEN, LstmInitOptions.builder().seed(0).build());
    params.forEach(param -> optimisers.add(new Adam(param)));
    optimisers.add(new Adam(readout));
  }

  public static void main(String[] args) {
    Path path = Path.of(args.length > 0 ? args[0] : "README.md");
    byte[] text = {};
    try (InputStream file = Files.newInputStream(path)) {
      text = file.readNBytes(MAX_TEXT);
    } catch (IOException error) {
      fail("cannot read " + path + ": " + error);
    }
    if (text.length < 2) {
      fail(path + " is too short to learn from: it needs at least 2 bytes");
    }
    try (Context context = Context.create()) {
      CharLstm model = new CharLstm(context);
      for (int step = 0; step <= STEPS; step++) {
        double loss = model.train(text);
        if (step % 50 == 0) {
          System.out.printf("step %3d  loss %.3f%n", step, loss);
        }
      }
      // A binary file's control characters would upset the terminal.
      String sample = new String(model.sample(text[0], 300));
      System.out.println(sample.replaceAll("[\\p{Cc}&&[^\\n\\t]]", "?"));
    }
  }

  /** One step on random windows of the text. Returns the cross-entropy, in nats for each byte. */
  double train(byte[] text) {
    int time = Math.min(TIME, text.length - 1), rows = time * BATCH;
    float[] oneHot = new float[rows * BYTES];
    int[] targets = new int[rows];
    for (int b = 0; b < BATCH; b++) {
      int start = RANDOM.nextInt(text.length - time);
      for (int t = 0; t < time; t++) {
        oneHot[(t * BATCH + b) * BYTES + Byte.toUnsignedInt(text[start + t])] = 1;
        targets[t * BATCH + b] = Byte.toUnsignedInt(text[start + t + 1]);
      }
    }
    Tensor x = Tensor.of(oneHot, time, BATCH, BYTES);
    Lstm.Result lstm = Lstm.forward(context, x, null, null, params, LstmOptions.defaults());
    Tensor logits = Matmul.forward(context, lstm.y(), readout);

    // The gradient of the loss is the softmax less the one-hot target. Adam ignores its scale.
    float[] grad = softmax(logits.toFloatArray());
    double loss = 0;
    for (int row = 0; row < rows; row++) {
      loss -= Math.log(grad[row * BYTES + targets[row]]) / rows;
      grad[row * BYTES + targets[row]] -= 1;
    }
    Matmul.Gradients top = Matmul.backward(context, logits.copyFrom(grad), lstm.y(), readout);
    List<Tensor> grads = new ArrayList<>(
        Lstm.backward(context, top.gradA(), null, null, x, params, lstm.tape()).gradParams());
    grads.add(top.gradB());
    for (int i = 0; i < grads.size(); i++) {
      optimisers.get(i).step(grads.get(i).toFloatArray());
    }
    return loss;
  }

  /** Draws each byte from the model's prediction, carrying the state in place. */
  byte[] sample(byte first, int length) {
    Tensor y = Tensor.zeros(FLOAT32, 1, 1, HIDDEN);
    Tensor h = Tensor.zeros(FLOAT32, 1, 1, HIDDEN), c = Tensor.zeros(FLOAT32, 1, 1, HIDDEN);
    byte[] text = new byte[length];
    text[0] = first;
    for (int i = 1; i < length; i++) {
      float[] oneHot = new float[BYTES];
      oneHot[Byte.toUnsignedInt(text[i - 1])] = 1;
      Lstm.forward(context, Tensor.of(oneHot, 1, 1, BYTES), h, c, params, LstmOptions.defaults(),
          new Lstm.Result(y, h, c, null));
      float[] chances = softmax(Matmul.forward(context, y, readout).toFloatArray());
      int next = 0;
      for (float rest = RANDOM.nextFloat(); next < BYTES - 1 && rest >= chances[next]; next++) {
        rest -= chances[next];
      }
      text[i] = (byte) next;
    }
    return text;
  }

  /** Turns each row of BYTES logits into chances, in place. */
  static float[] softmax(float[] rows) {
    for (int start = 0, end = BYTES; start < rows.length; start = end, end += BYTES) {
      float max = rows[start], sum = 0;
      for (int i = start; i < end; i++) max = Math.max(max, rows[i]);
      for (int i = start; i < end; i++) sum += rows[i] = (float) Math.exp(rows[i] - max);
      for (int i = start; i < end; i++) rows[i] /= sum;
    }
    return rows;
  }

  static void fail(String message) {
    System.err.println(message);
    System.exit(1);
  }

  /** The Adam optimiser of one parameter, without bias correction. */
  record Adam(Tensor param, float[] mean, float[] square) {
    Adam(Tensor param) {
      this(param, new float[(int) param.elementCount()], new float[(int) param.elementCount()]);
    }

    void step(float[] grad) {
      float[] values = param.toFloatArray();
      for (int i = 0; i < values.length; i++) {
        mean[i] += 0.1f * (grad[i] - mean[i]);
        square[i] += 0.01f * (grad[i] * grad[i] - square[i]);
        values[i] -= 0.01f * mean[i] / ((float) Math.sqrt(square[i]) + 1e-6f);
      }
      param.copyFrom(values);
    }
  }
}
