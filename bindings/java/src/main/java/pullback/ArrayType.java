package pullback;

import java.util.List;
import java.util.Locale;

/** Java's primitive arrays, and the dtypes whose elements each can hold. */
enum ArrayType {
  BYTE(Byte.BYTES),
  BOOLEAN(1, DataType.BOOL),
  SHORT(Short.BYTES, DataType.INT16, DataType.UINT16, DataType.FLOAT16, DataType.BFLOAT16),
  INT(Integer.BYTES, DataType.INT32, DataType.UINT32),
  LONG(Long.BYTES, DataType.INT64, DataType.UINT64),
  FLOAT(Float.BYTES, DataType.FLOAT32, DataType.COMPLEX64),
  DOUBLE(Double.BYTES, DataType.FLOAT64, DataType.COMPLEX128);

  private final int bytes;
  private final List<DataType> dtypes;

  ArrayType(int bytes, DataType... dtypes) {
    this.bytes = bytes;
    this.dtypes = List.of(dtypes);
  }

  /** The length of the array that holds those elements. Throws if none can. */
  int lengthFor(Layout layout) {
    if (this != BYTE && !dtypes.contains(layout.dtype())) {
      throw new IllegalArgumentException("the tensor is " + layout + ", expected one of " + dtypes
          + " for an array of " + name().toLowerCase(Locale.ROOT));
    }
    if (layout.device().isNpu()) {
      throw new IllegalArgumentException(
          "the tensor is " + layout + ", expected one on the host: use copy or copyTo");
    }
    if (layout.byteSize() > Tensor.MAX_BUFFER_BYTES) {
      throw new IllegalArgumentException(
          "the tensor is " + layout + ", expected under 2 GiB for an array: use views of it");
    }
    return (int) layout.byteSize() / bytes;
  }
}
