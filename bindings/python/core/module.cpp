#include "core.hpp"

namespace lafem::python {
namespace {

Backend backend_named(std::string_view name) {
  for (const Backend backend : {Backend::automatic, Backend::generic, Backend::cuda}) {
    if (name == to_string(backend)) return backend;
  }
  throw ArgumentError("backend: '" + std::string(name) + "' is none of auto, generic, cuda and cuda:NUMBER");
}

/// A message may quote a file's name or its bytes, which need not be UTF-8.
void raise(nb::handle kind, const Error& error) {
  const nb::object text = nb::steal(PyUnicode_DecodeFSDefault(error.what()));
  PyErr_SetObject(kind.ptr(), text.ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const ArgumentError& error) {
    raise(PyExc_ValueError, error);
  } catch (const FileError& error) {
    raise(PyExc_OSError, error);
  } catch (const ResourceError& error) {
    raise(PyExc_MemoryError, error);
  } catch (const PivotError& error) {
    raise(nb::module_::import_("numpy.linalg").attr("LinAlgError"), error);
  }
}

void bind_context(nb::module_& module) {
  nb::class_<Context>(module, "Context")
      .def(
          "__init__",
          [](Context* self, std::string_view backend, int device) {
            new (self) Context(backend_named(backend), device);
          },
          "backend"_a, "device"_a = Context::current_device, WithoutGil())
      .def_static(
          "across",
          [](int communicator, std::string_view backend) {
            return Comm::from_fortran(communicator, backend_named(backend)).context();
          },
          "communicator"_a, "backend"_a, WithoutGil())
      .def("same_as", [](const Context& self, const Context& other) { return self == other; })
      .def("local", &Context::local)
      .def_prop_ro("device", &Context::device)
      .def_prop_ro("description", &Context::description)
      .def_prop_ro("stream",
                   [](const Context& self) { return reinterpret_cast<std::uintptr_t>(self.stream()); })
      .def("synchronize", &Context::synchronize, WithoutGil())
      .def(
          "order_before",
          [](const Context& self, std::uintptr_t stream) {
            // NOLINTNEXTLINE(performance-no-int-to-ptr): as DLPack passes it
            lafem::detail::order_before(self, reinterpret_cast<CUstream_st*>(stream));
          },
          "stream"_a, WithoutGil());
}

}  // namespace

void refuse_format(std::string_view given, std::string_view needed) {
  throw nb::type_error(
      ("the entries are " + std::string(given) + ", and must be " + std::string(needed)).c_str());
}

}  // namespace lafem::python

NB_MODULE(_core, module) {
  using namespace lafem::python;
  nb::set_leak_warnings(false);  // other packages keep arrays and operators until the interpreter has gone
  nb::register_exception_translator(translate);
  module.attr("version") = lafem::version;
  bind_context(module);
  bind_arrays(module);
  bind_vectors(module);
  bind_operators(module);
  bind_options(module);
  bind_solvers(module);
  bind_files(module);
}
