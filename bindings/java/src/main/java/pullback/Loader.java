package pullback;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Loads the native library, once for each class loader. */
final class Loader {
  private static final String LIBRARY = "libpullback_jni.so";
  private static boolean loaded;

  private Loader() {}

  static synchronized void load(Path library) {
    if (loaded) {
      throw new IllegalStateException("Pullback's native library is already loaded");
    }
    System.load(library.toAbsolutePath().toString());
    loaded = true;
  }

  static synchronized void loadDefault() {
    if (loaded) {
      return;
    }
    String given = System.getProperty("pullback.library");
    if (given != null) {
      load(Path.of(given));
    } else {
      loadFromJar();
    }
  }

  /** Unpacks to a new name each time, because the JVM gives one file to one class loader only. */
  private static void loadFromJar() {
    String platform = System.getProperty("os.name").replace("Linux", "linux") + "-"
        + System.getProperty("os.arch").replace("amd64", "x86_64");
    String folder = System.getProperty("pullback.tmpdir", System.getProperty("java.io.tmpdir"));
    try (InputStream packed = Loader.class.getResourceAsStream(platform + "/" + LIBRARY)) {
      if (packed == null) {
        throw new IOException("this jar has none for " + platform);
      }
      Path file = Files.createTempFile(Path.of(folder), null, LIBRARY);
      try {
        try (OutputStream unpacked = Files.newOutputStream(file)) {
          packed.transferTo(unpacked);
        }
        load(file);
      } finally {
        Files.delete(file);
      }
    } catch (IOException | UnsatisfiedLinkError cause) {
      Error error = new UnsatisfiedLinkError("Cannot load Pullback's native library (" + cause
          + "). Set -Dpullback.tmpdir to a writable folder that allows execution, or"
          + " -Dpullback.library to the path of " + LIBRARY);
      error.initCause(cause);
      throw error;
    }
  }
}
