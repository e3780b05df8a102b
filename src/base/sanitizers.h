// Which sanitizers this build has, as conditions for #if. gcc and clang tell it differently.
#ifndef SJ_BASE_SANITIZERS_H
#define SJ_BASE_SANITIZERS_H

#ifdef __has_feature
#define HAS_ADDRESS_SANITIZER __has_feature(address_sanitizer)
#define HAS_THREAD_SANITIZER __has_feature(thread_sanitizer)
#else
#define HAS_ADDRESS_SANITIZER __SANITIZE_ADDRESS__
#define HAS_THREAD_SANITIZER __SANITIZE_THREAD__
#endif

#endif
