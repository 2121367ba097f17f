# Doxygen reads the headers through these edits, which hide what is internal.
/^ (private|protected):/,/^};/{/^};/!d}
/^  using Base = /d
/^ *using [^=]*::(Error|runtime_error|solve|_solve_impl);/d
s/public detail::SparseMatrix</public LinearOperator</
s/^using detail::format_of;/template <class T> constexpr Format format_of;/
s/^#cmakedefine01/#define/
s/ = "@PROJECT_VERSION@"//
s/^inline constexpr struct Uninitialized/struct Uninitialized/
s/^\} uninitialized;/}; constexpr Uninitialized uninitialized;/

# Doxygen or Sphinx would misread these.
s/^typedef struct lafem_number \{/struct lafem_number {/
s/^\} lafem_number;/};/
s/requires requires\(.*\) \{.*\}$//
