package pullback;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Pattern;

/** Loads the native library, once for each class loader. */
final class Loader {
  private static final String SYSTEM = System.getProperty("os.name");
  static final boolean ON_WINDOWS = SYSTEM.startsWith("Windows");
  private static final String LIBRARY = System.mapLibraryName("pullback_jni");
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
    String platform = system() + "-" + System.getProperty("os.arch").replace("amd64", "x86_64");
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
        if (ON_WINDOWS) {
          deleteEarlierCopies(file.getParent().toFile());
        } else {
          Files.delete(file);
        }
      }
    } catch (IOException | UnsatisfiedLinkError cause) {
      Error error = new UnsatisfiedLinkError("Cannot load Pullback's native library (" + cause
          + "). Set -Dpullback.tmpdir to a writable folder that allows execution, or"
          + " -Dpullback.library to the path of " + LIBRARY);
      error.initCause(cause);
      throw error;
    }
  }

  /** As in the names of the jar's folders. */
  private static String system() {
    if (SYSTEM.equals("Linux")) {
      return usesMusl() ? "linux-musl" : "linux";
    }
    return ON_WINDOWS ? "windows" : SYSTEM.replace("Mac OS X", "macos");
  }

  /** Asks what this process has loaded, since a machine may have both C libraries. */
  private static boolean usesMusl() {
    try {
      return Files.readString(Path.of("/proc/self/maps"), StandardCharsets.ISO_8859_1)
          .contains("/ld-musl-");
    } catch (IOException noProc) {
      return false;
    }
  }

  /**
   * Windows deletes no library that is loaded, so each run clears up after those that have ended. A
   * new file may be one that another JVM is about to load.
   */
  private static void deleteEarlierCopies(File folder) {
    long anHourAgo = System.currentTimeMillis() - Duration.ofHours(1).toMillis();
    File[] copies = folder.listFiles((in, name) -> name.matches("\\d+" + Pattern.quote(LIBRARY)));
    for (File copy : copies != null ? copies : new File[0]) {
      if (copy.lastModified() < anHourAgo) {
        copy.delete();
      }
    }
  }
}
