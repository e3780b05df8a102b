// Compares two C prototypes by the number, kinds and sizes of their arguments and results.
#include <type_traits>

template <class T> constexpr bool is_opaque = std::is_void_v<T> || std::is_class_v<T>;
template <class T> constexpr bool is_integer = std::is_integral_v<T> || std::is_enum_v<T>;

template <class Ours, class Real> constexpr bool same_kind() {
    using OurTarget = std::remove_cv_t<std::remove_pointer_t<Ours>>;
    using RealTarget = std::remove_cv_t<std::remove_pointer_t<Real>>;
    if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Real>)
        return (is_opaque<OurTarget> && is_opaque<RealTarget>) ||
               same_kind<OurTarget, RealTarget>();
    else if constexpr (is_integer<Ours> && is_integer<Real>)
        return sizeof(Ours) == sizeof(Real);
    else if constexpr (std::is_same_v<Real, unsigned long long>)
        return std::is_same_v<Ours, void *>; // CUdeviceptr
    else
        return std::is_same_v<Ours, Real>;
}

template <class Ours, class Real> constexpr bool same_signature = false;

template <class OurResult, class... Ours, class RealResult, class... Real>
requires(sizeof...(Ours) ==
         sizeof...(Real)) constexpr bool same_signature<OurResult(Ours...), RealResult(Real...)> =
    same_kind<OurResult, RealResult>() && (same_kind<Ours, Real>() && ...);
