package pullback;

import java.nio.file.Path;

/** The library as a whole. */
public final class Pullback {
  /**
   * The machine's Ascend NPUs.
   *
   * @param count how many there are
   * @param chip their chip, such as "Ascend910B3"
   * @param cannVersion major * 10^7 + minor * 10^5 + patch * 10^3, or 0 if CANN does not say
   */
  public record NpuInfo(int count, String chip, int cannVersion) {}

  private Pullback() {}

  /**
   * Loads {@code libpullback_jni.so} from a file instead of from the jar, as the system property
   * {@code pullback.library} does. Call it before anything else in this package.
   *
   * @throws IllegalStateException if the library is already loaded
   * @throws UnsatisfiedLinkError if the file cannot be loaded
   */
  public static void load(Path library) {
    Loader.load(library);
  }

  /** Returns the release of the native library, as "major.minor.patch". */
  public static String version() {
    return Native.pbk_version();
  }

  /**
   * Describes the NPUs. That back end has run only against a stand-in for CANN, never on hardware.
   *
   * @throws PullbackException if CANN or a device is missing; the message says which
   */
  public static NpuInfo npuInfo() {
    long[] count = {0};
    String[] chip = {null};
    long[] cannVersion = {0};
    Native.pbk_npu_query(count, chip, cannVersion);
    return new NpuInfo((int) count[0], chip[0], (int) cannVersion[0]);
  }
}
