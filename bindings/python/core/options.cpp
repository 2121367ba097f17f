#include "core.hpp"

#include <chrono>

namespace lafem::python {
namespace {

template <class T>
using HostArray = nb::ndarray<const T, nb::c_contig, nb::device::cpu>;

template <class T>
std::vector<T> copy_of(const HostArray<T>& array) {
  return {array.data(), array.data() + array.size()};
}

AnyOperator any_of(const Operator& a) {
  return std::visit([](const auto& matrix) { return AnyOperator(matrix); }, a.held);
}

/// Lets Python run its signal handlers, and passes on what they raise, such as KeyboardInterrupt. It takes
/// the GIL only now and then, since another thread may hold that for milliseconds.
class SignalCheck {
 public:
  void operator()() {
    const auto now = std::chrono::steady_clock::now();
    if (now - last_ < std::chrono::milliseconds(100)) return;
    last_ = now;
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  }

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

void watch(SolveOptions& options, const std::optional<std::function<void(Index, double)>>& on_iteration) {
  options.setup_progress = [check = SignalCheck()](std::string_view /*stage*/) mutable { check(); };
  options.progress = [check = SignalCheck(), on_iteration](Index iteration, double estimate) mutable {
    check();
    if (on_iteration) (*on_iteration)(iteration, estimate);
  };
}

}  // namespace

void bind_options(nb::module_& module) {
  module.def("option_names", [] {
    std::vector<std::string> names;
    for (const OptionDescription& option : describe_options()) names.push_back(option.name);
    return names;
  });
  nb::class_<SolveOptions>(module, "Options")
      .def(nb::init<>())
      .def_ro("tolerance", &SolveOptions::tolerance)
      .def_ro("max_iterations", &SolveOptions::max_iterations)
      .def("set", set_option)
      .def("watch", watch, "on_iteration"_a.none())
      .def("allow_singular",
           [](SolveOptions& options, bool allows) { options.direct.allow_singular = allows; })
      .def("set_coordinates", [](SolveOptions& options, const HostArray<double>& values,
                                 int dimensions) { options.coordinates = {copy_of(values), dimensions}; })
      .def("set_fields",
           [](SolveOptions& options, const HostArray<int>& fields) { options.fields = copy_of(fields); })
      .def("add_near_null_vector",
           [](SolveOptions& options, const HostArray<double>& values) {
             options.multigrid.near_null_space.push_back(copy_of(values));
           })
      .def("add_prolongation",
           [](SolveOptions& options, const Operator& p) {
             options.multigrid.prolongations.push_back(any_of(p));
           })
      .def("set_preconditioner",
           [](SolveOptions& options, const Operator& m) { options.user_preconditioner = any_of(m); })
      .def("set_precond_matrix",
           [](SolveOptions& options, const Operator& p) { options.preconditioner_matrix = any_of(p); })
      .def("set_schur_matrix",
           [](SolveOptions& options, const Operator& s) { options.schur_matrix = any_of(s); })
      .def("set_gradient", [](SolveOptions& options, const Operator& g) { options.gradient = any_of(g); });
}

}  // namespace lafem::python
