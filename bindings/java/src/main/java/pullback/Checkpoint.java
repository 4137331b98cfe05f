package pullback;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.FileSystems;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * Named tensors and text metadata, in safetensors files.
 *
 * <p>A file that is damaged or of another format throws {@link IllegalArgumentException}. One that
 * the system will not open, read or write throws {@link UncheckedIOException}, whose cause is a
 * {@link NoSuchFileException} if it is missing.
 */
public final class Checkpoint {
  private static final Charset FILE_NAMES =
      Charset.forName(Loader.ON_WINDOWS ? "UTF-8" : System.getProperty("native.encoding"));

  private Checkpoint() {}

  /** Like {@link #save(Context, Path, Map, Map)}, with no metadata. */
  public static void save(Context context, Path path, Map<String, Tensor> tensors) {
    save(context, path, tensors, Map.of());
  }

  /**
   * Writes tensors of any strides and device, which may share memory. The file takes the place of
   * any old one only once it is whole and synced, so a failed or killed save leaves the old one as
   * it was.
   */
  public static void save(
      Context context, Path path, Map<String, Tensor> tensors, Map<String, String> metadata) {
    try (Call call = new Call("save")) {
      List<byte[]> names = new ArrayList<>();
      List<Tensor> items = new ArrayList<>();
      call.required("tensors", tensors).forEach((name, tensor) -> {
        names.add(encode(call, "a name in tensors", name));
        items.add(tensor);
      });
      List<byte[]> keys = new ArrayList<>();
      List<byte[]> values = new ArrayList<>();
      call.required("metadata", metadata).forEach((key, value) -> {
        keys.add(encode(call, "a key in metadata", key));
        values.add(encode(call, "a value in metadata", value));
      });
      Native.pbk_save(call.context(context), encode(call, path), names.toArray(byte[][]::new),
          call.inputs("tensors", items), keys.toArray(byte[][]::new),
          values.toArray(byte[][]::new));
    }
  }

  /** Returns a file's tensors in the order of its header. Each is row-major, and on the host. */
  public static Map<String, Tensor> load(Context context, Path path) {
    try (Call call = new Call("load")) {
      return tensorsOf(call, context, inFile(call, context, path));
    }
  }

  /** Like {@link #load(Context, Path)}, for the contents of a file, such as a resource. */
  public static Map<String, Tensor> load(Context context, byte[] data) {
    try (Call call = new Call("load")) {
      return tensorsOf(call, context, inMemory(call, context, data));
    }
  }

  /** Returns a file's metadata, and reads no tensor. */
  public static Map<String, String> loadMetadata(Context context, Path path) {
    try (Call call = new Call("load_metadata")) {
      return metadataOf(inFile(call, context, path));
    }
  }

  /** Like {@link #loadMetadata(Context, Path)}, for the contents of a file. */
  public static Map<String, String> loadMetadata(Context context, byte[] data) {
    try (Call call = new Call("load_metadata")) {
      return metadataOf(inMemory(call, context, data));
    }
  }

  /** Lends a reader a {@code pbk_checkpoint} that has read the header. */
  private interface Source {
    void lend(LongConsumer reader);
  }

  private static Source inFile(Call call, Context context, Path path) {
    long address = call.context(context);
    byte[] file = encode(call, path);
    return reader -> lend(call, out -> Native.pbk_load_metadata(address, file, out), reader);
  }

  /** The collector may move an array, so the checkpoint borrows a copy. */
  private static Source inMemory(Call call, Context context, byte[] data) {
    long address = call.context(context);
    int size = call.required("data", data).length;
    return reader -> {
      try (Tensor copy = Tensor.allocate(context, Device.CPU, DataType.UINT8, size)) {
        long[] bytes = copy.copyFrom(data).layout.words();
        lend(call, out -> Native.pbk_load_metadata_bytes(address, bytes, out), reader);
      }
    };
  }

  private static void lend(Call call, Consumer<long[]> open, LongConsumer reader) {
    long[] checkpoint = {0};
    try {
      call.runAsPart(() -> {
        open.accept(checkpoint);
        reader.accept(checkpoint[0]);
      });
    } finally {
      Native.pbk_checkpoint_destroy(checkpoint[0]);
    }
  }

  private static Map<String, Tensor> tensorsOf(Call call, Context context, Source source) {
    long address = call.context(context);
    Map<String, Tensor> tensors = new LinkedHashMap<>();
    source.lend(checkpoint -> {
      byte[][] name = new byte[1][];
      long[][] spec = new long[1][];
      for (long i = 0; i < Native.pbk_checkpoint_count(checkpoint); i++) {
        Native.pbk_checkpoint_name(checkpoint, i, name);
        Native.pbk_checkpoint_spec(checkpoint, name[0], spec);
        Tensor tensor = Tensor.allocate(call, context, new Layout(spec[0]));
        tensors.put(new String(name[0], UTF_8), tensor);
        Native.pbk_checkpoint_read(address, checkpoint, name[0], call.output("result", tensor));
      }
    });
    return tensors;
  }

  private static Map<String, String> metadataOf(Source source) {
    Map<String, String> metadata = new LinkedHashMap<>();
    source.lend(checkpoint -> {
      byte[][] key = new byte[1][];
      byte[][] value = new byte[1][];
      for (long i = 0; i < Native.pbk_checkpoint_metadata_count(checkpoint); i++) {
        Native.pbk_checkpoint_metadata_key(checkpoint, i, key);
        Native.pbk_checkpoint_metadata(checkpoint, key[0], value);
        metadata.put(new String(key[0], UTF_8), new String(value[0], UTF_8));
      }
    });
    return metadata;
  }

  private static byte[] encode(Call call, Path path) {
    if (call.required("path", path).getFileSystem() != FileSystems.getDefault()) {
      throw call.refusal("path is in a jar or another file system, expected the default one");
    }
    return path.toString().getBytes(FILE_NAMES);
  }

  /** Not by {@code getBytes}, which would write half of a surrogate pair as a question mark. */
  private static byte[] encode(Call call, String what, String text) {
    try {
      ByteBuffer bytes = UTF_8.newEncoder().encode(CharBuffer.wrap(call.required(what, text)));
      return Arrays.copyOf(bytes.array(), bytes.limit());
    } catch (CharacterCodingException malformed) {
      throw call.refusal(what + " has half of a surrogate pair, which is not valid UTF-8");
    }
  }
}
