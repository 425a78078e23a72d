/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lets static assertions compare a `cuda` declaration with the function's real parameters. A launch
 * passes raw bytes, so an int declared for a float would otherwise go unnoticed. */

namespace msdag {

/* A size of 0 stands for a type of the user's own, which may hold anything. */
template <int Size, bool Real, int Lanes> struct Facts {
  static constexpr int size = Size, lanes = Lanes;
  static constexpr bool real = Real;
};
template <class T> struct Element : Facts<0, false, 1> {
};
template <class T> struct Element<const T> : Element<T> {
};
template <class T> struct Element<volatile T> : Element<T> {
};

#define MSDAG_ELEMENT(type, vector, real)                                                          \
  template <> struct Element<type> : Facts<sizeof (type), real, 1> {                               \
  };                                                                                               \
  template <> struct Element<vector##2> : Facts<sizeof (type), real, 2> {                          \
  };                                                                                               \
  template <> struct Element<vector##3> : Facts<sizeof (type), real, 3> {                          \
  };                                                                                               \
  template <> struct Element<vector##4> : Facts<sizeof (type), real, 4> {                          \
  };
MSDAG_ELEMENT (signed char, char, false)
MSDAG_ELEMENT (unsigned char, uchar, false)
MSDAG_ELEMENT (short, short, false)
MSDAG_ELEMENT (unsigned short, ushort, false)
MSDAG_ELEMENT (int, int, false)
MSDAG_ELEMENT (unsigned int, uint, false)
MSDAG_ELEMENT (float, float, true)
template <> struct Element<double> : Facts<8, true, 1> {
};
template <> struct Element<unsigned long> : Facts<8, false, 1> {
};
template <> struct Element<unsigned long long> : Facts<8, false, 1> {
};

template <class T> struct Parameter {
  static constexpr __device__ bool is_number (int size, bool real)
  {
    return sizeof (T) == size && Element<T>::real == real && Element<T>::lanes == 1;
  }
  static constexpr __device__ bool is_array (int, bool)
  {
    return false;
  }
  static constexpr __device__ bool takes_channels (int)
  {
    return true;
  }
};

template <class T> struct Parameter<T *> {
  typedef Element<T> E;

  static constexpr __device__ bool is_number (int, bool)
  {
    return false;
  }
  /* Four bytes of a pixel are often read as one unsigned int. */
  static constexpr __device__ bool is_array (int size, bool real)
  {
    return E::size == 0 ||
        (E::real == real && (E::size == size || (size == 1 && E::size == 4 && E::lanes == 1)));
  }
  /* One channel may be read several elements at a time. */
  static constexpr __device__ bool takes_channels (int channels)
  {
    return channels == 1 || channels % E::lanes == 0;
  }
};

/* Past the last parameter all is well, so that a wrong count gives one message. */
template <int I, class... T> struct Nth {
  static constexpr __device__ bool is_number (int, bool)
  {
    return true;
  }
  static constexpr __device__ bool is_array (int, bool)
  {
    return true;
  }
  static constexpr __device__ bool takes_channels (int)
  {
    return true;
  }
};
template <int I, class First, class... Rest> struct Nth<I, First, Rest...> : Nth<I - 1, Rest...> {
};
template <class First, class... Rest> struct Nth<0, First, Rest...> : Parameter<First> {
};

template <class F> struct Signature {
  static constexpr int n_parameters = -1;
  template <int I> using At = Nth<I>;
};
template <class... T> struct Signature<void (*) (T...)> {
  static constexpr int n_parameters = sizeof...(T);
  template <int I> using At = Nth<I, T...>;
};

} // namespace msdag
