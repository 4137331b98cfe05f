package pullback;

/**
 * Where a tensor's memory is, as DLPack numbers it.
 *
 * @param type a {@code DLDeviceType}
 * @param index which device of that type
 */
public record Device(int type, int index) {
  /** The host. */
  public static final Device CPU = new Device(1, 0);

  private static final int EXTENSION = 12;
  private static final int ASCEND = 21;

  /** Returns the Ascend NPU of that index. Its back end has run only against a stand-in for CANN. */
  public static Device npu(int index) {
    return new Device(EXTENSION, index);
  }

  /** Returns whether it is an Ascend NPU, under either of DLPack's numbers for one. */
  public boolean isNpu() {
    return type == EXTENSION || type == ASCEND;
  }

  @Override
  public String toString() {
    return equals(CPU) ? "cpu" : (isNpu() ? "npu" : "device" + type) + ":" + index;
  }
}
