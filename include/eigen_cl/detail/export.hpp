#pragma once

// The library is built with hidden visibility.
#if defined(__GNUC__)
#define EIGEN_CL_EXPORT [[gnu::visibility("default")]]
#else
#define EIGEN_CL_EXPORT
#endif
