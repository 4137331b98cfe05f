package pullback;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static pullback.DataType.FLOAT32;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Reproduces the C API's bits for every op. tests/vectors/write_vectors.c gives the format. */
class VectorsTest {
  @TestFactory
  Stream<DynamicTest> everyCaseGivesTheBitsOfC() throws IOException {
    String text = Files.readString(Path.of(System.getProperty("pullback.vectors")));
    return Arrays.stream(text.split("\nend\n"))
        .map(lines -> DynamicTest.dynamicTest(lines.lines().findFirst().orElseThrow(), () -> {
          try (Context context = Context.create()) {
            new Case(context, lines).run();
          }
        }));
  }

  private static final class Case {
    private final Context context;
    private final Map<String, String[]> settings = new HashMap<>();
    private final Map<String, Tensor> inputs = new HashMap<>();
    private final Map<String, List<Tensor>> expected = new HashMap<>();
    private String family;

    Case(Context context, String lines) {
      this.context = context;
      lines.lines().map(line -> line.split(" ")).forEach(words -> {
        switch (words[0]) {
          case "case" -> family = words[1];
          case "in" -> inputs.put(words[1], tensor(words));
          case "out" ->
              expected.computeIfAbsent(words[1], name -> new ArrayList<>()).add(tensor(words));
          default -> settings.put(words[1], words);
        }
      });
    }

    void run() {
      switch (family) {
        case "matmul" -> matmul();
        case "repeat_interleave" -> repeatInterleave();
        case "confusion_transpose" -> confusionTranspose();
        case "batch_norm" -> batchNorm();
        case "lstm" -> lstm();
        default -> throw new AssertionError("no runner for " + family);
      }
      assertEquals(Map.of(), expected, "results that were never compared");
    }

    private void matmul() {
      check("out", Matmul.forward(context, in("a"), in("b")));
      Matmul.Gradients grads = Matmul.backward(context, in("grad"), in("a"), in("b"));
      check("grad_a", grads.gradA());
      check("grad_b", grads.gradB());
    }

    private void repeatInterleave() {
      int dim = settings.containsKey("dim") ? (int) integer("dim") : RepeatInterleave.FLATTEN;
      check("out", RepeatInterleave.forward(context, in("x"), in("repeats"), dim));
      check("grad_x",
          RepeatInterleave.backward(context, in("grad"), in("x").shape(), in("repeats"), dim));
    }

    private void confusionTranspose() {
      int[] perm = Arrays.stream(longs(settings.get("perm"), 2)).mapToInt(a -> (int) a).toArray();
      long[] shape = longs(settings.get("shape"), 2);
      boolean first = flag("transpose_first");
      check("out", ConfusionTranspose.forward(context, in("x"), perm, shape, first));
      check("grad_x",
          ConfusionTranspose.backward(context, in("grad"), perm, in("x").shape(), first));
    }

    private void batchNorm() {
      Tensor x = in("x");
      BatchNorm.Stats local = BatchNorm.stats(context, x, real("eps"));
      check("mean", local.mean());
      check("invstd", local.invstd());
      BatchNorm.Stats all = BatchNorm.gatherStatsWithCounts(context, local.mean(), local.invstd(),
          in("running_mean"), in("running_var"), real("momentum"), real("eps"), in("counts"));
      check("running_mean", in("running_mean"));
      check("running_var", in("running_var"));
      check("global_mean", all.mean());
      check("global_invstd", all.invstd());
      check("out", BatchNorm.elemt(context, x, in("weight"), in("bias"), all.mean(), all.invstd()));
      BatchNorm.Sums sums =
          BatchNorm.backwardReduce(context, in("grad"), x, all.mean(), all.invstd());
      check("sum_dy", sums.sumDy());
      check("sum_dy_xmu", sums.sumDyXmu());
      check("grad_weight", sums.gradWeight());
      check("grad_bias", sums.gradBias());
      check("grad_x", BatchNorm.backwardElemt(context, in("grad"), x, all.mean(), all.invstd(),
          in("weight"), sums.sumDy(), sums.sumDyXmu(), in("counts")));
    }

    private void lstm() {
      Tensor x = in("x");
      int layers = (int) integer("num_layers");
      List<Tensor> params = Lstm.init(context, integer("input_size"), integer("hidden_size"),
          LstmInitOptions.builder().numLayers(layers).bias(flag("bias"))
              .bidirectional(flag("bidirectional")).projSize(integer("proj_size"))
              .dtype(x.dtype()).seed(integer("seed")).build());
      check("params", params.toArray(Tensor[]::new));
      LstmOptions options = LstmOptions.builder().numLayers(layers)
          .bidirectional(flag("bidirectional")).batchFirst(flag("batch_first"))
          .dropout(real("dropout")).seed(integer("seed")).lengths(in("lengths"))
          .batchSizes(in("batch_sizes")).resets(in("resets")).build();
      Lstm.Result result = Lstm.forward(context, x, in("h0"), in("c0"), params, options);
      check("y", result.y());
      check("hy", result.hy());
      check("cy", result.cy());
      check("", Lstm.backward(
          context, in("grad_y"), in("grad_hy"), in("grad_cy"), x, params, result.tape()));
      if (integer("proj_size") == 0) {
        Lstm.Gates g = Lstm.gates(context, x, params, result.tape());
        check("gates", g.i(), g.j(), g.f(), g.o(), g.h(), g.c(), g.tanhc());
        check("from_gates_", Lstm.backwardFromGates(context, in("grad_y"), in("grad_hy"),
            in("grad_cy"), x, in("h0"), in("c0"), params, g, options));
      }
    }

    private void check(String prefix, Lstm.Gradients grads) {
      check(prefix + "grad_x", grads.gradX());
      check(prefix + "grad_h0", grads.gradH0());
      check(prefix + "grad_c0", grads.gradC0());
      check(prefix + "grad_params", grads.gradParams().toArray(Tensor[]::new));
    }

    private void check(String name, Tensor... actual) {
      List<Tensor> wanted = expected.remove(name);
      assertEquals(wanted.toString(), Arrays.toString(actual), name);
      for (int i = 0; i < actual.length; i++) {
        assertArrayEquals(wanted.get(i).toByteArray(), actual[i].toByteArray(), name);
      }
    }

    private Tensor in(String name) {
      return inputs.get(name);
    }

    private long integer(String name) {
      return Long.parseLong(settings.get(name)[2]);
    }

    private boolean flag(String name) {
      return integer(name) != 0;
    }

    private double real(String name) {
      return Double.parseDouble(settings.get(name)[2]);
    }

    private static long[] longs(String[] words, int from) {
      return Arrays.stream(words).skip(from).mapToLong(Long::parseLong).toArray();
    }

    private static Tensor tensor(String[] words) {
      DataType dtype = Stream.of(DataType.FLOAT16, DataType.BFLOAT16, FLOAT32, DataType.FLOAT64,
              DataType.COMPLEX64, DataType.COMPLEX128, DataType.INT64)
          .filter(type -> type.toString().equals(words[2])).findAny().orElseThrow();
      return Tensor.zeros(dtype, longs(words, 4)).copyFrom(HexFormat.of().parseHex(words[3]));
    }
  }
}
