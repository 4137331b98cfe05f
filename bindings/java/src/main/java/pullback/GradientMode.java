package pullback;

/** What a backward pass does with the values that its outputs already hold. */
public enum GradientMode {
  /** Replaces them. */
  OVERWRITE(0),
  /** Adds to them. */
  ACCUMULATE(Native.PBK_ACCUMULATE);

  final int flags;

  GradientMode(int flags) {
    this.flags = flags;
  }
}
