// The PC type "lafem". PETSc finds the function at the end by the name of the library that -dll_append gives.
#include "inverse.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <petsc/private/pcimpl.h>

#include <algorithm>
#include <limits>

namespace lafem::petsc {
namespace {

Inverse& inverse_of(PC pc) { return *static_cast<Inverse*>(pc->data); }

/// KSPSolve calls it each time, so a failure does not outlast its solve.
PetscErrorCode clear_failure(PC pc) {
  pc->failedreason = PC_NOERROR;
  return PetscErrorCode{};
}

PetscErrorCode set_up(PC pc) {
  return guarded([&] {
    check(clear_failure(pc));
    inverse_of(pc).take_matrix(pc->pmat, pc->setupcalled != 0 && pc->flag == SAME_NONZERO_PATTERN);
  });
}

/// As PETSc's own types do after a failure, it fills y with Inf, at which any KSP stops.
template <bool transposed>
PetscErrorCode apply(PC pc, Vec x, Vec y) {
  return guarded([&] {
    inverse_of(pc).keep_matrix(pc->pmat);
    const PCFailedReason reason = inverse_of(pc).apply(y, x, transposed);
    if (reason == PC_NOERROR) return;
    const char* const cause = inverse_of(pc).failure().c_str();
    if (pc->erroriffailure == PETSC_TRUE) throw Error(cause);
    pc->failedreason = reason;
    check(PetscInfo(pc, "lafem: %s\n", cause));
    PetscScalar* entries = nullptr;
    PetscInt size = 0;
    check(VecGetLocalSize(y, &size));
    check(VecGetArrayWrite(y, &entries));
    std::fill_n(entries, size, std::numeric_limits<PetscReal>::infinity());
    check(VecRestoreArrayWrite(y, &entries));
  });
}

template <class Choice>
Choice choice_named(std::string_view option, std::string_view text,
                    std::initializer_list<std::string_view> names) {
  const auto* const found = std::ranges::find(names, text);
  if (found != names.end()) return static_cast<Choice>(found - names.begin());
  throw ArgumentError(fmt::format("-pc_lafem_{}: '{}' is none of {}", option, text,
                                  fmt::join(names.begin(), names.end(), "|")));
}

/// The type of the second argument differs between PETSc's versions, and its macros need this name for it.
template <class Items>
PetscErrorCode set_from_options(PC pc, Items PetscOptionsObject) {  // NOLINT(readability-identifier-naming)
  PetscOptionsHeadBegin(PetscOptionsObject, "lafem options");
  const auto given = [&](std::string name, const std::string& help) -> std::optional<std::string> {
    std::ranges::replace(name, '-', '_');
    std::array<char, 256> text{};
    PetscBool is_set = PETSC_FALSE;
    check(PetscOptionsString(("-pc_lafem_" + name).c_str(), help.c_str(), "PCLAFEM", "", text.data(),
                             text.size(), &is_set));
    return is_set == PETSC_TRUE ? std::optional(text.data()) : std::nullopt;
  };
  return guarded([&] {
    Settings& settings = inverse_of(pc).settings;
    for (const OptionDescription& option : describe_options()) {
      if (const auto text = given(option.name, option.help + ": " + option.values)) {
        set_option(settings.options, option.name, *text);
        settings.has_tolerance = settings.has_tolerance || option.name == "tol";
      }
    }
    if (const auto text = given("backend", "Where to run: auto|generic|cuda"))
      settings.backend = choice_named<Backend>("backend", *text, {"auto", "generic", "cuda"});
    if (const auto text = given("apply", "One cycle, or a whole solve as under preonly: auto|cycle|solve"))
      settings.action = choice_named<Action>("apply", *text, {"auto", "cycle", "solve"});
    inverse_of(pc).serve(nullptr);
  });
}

PetscErrorCode view(PC pc, PetscViewer viewer) {
  return guarded([&] {
    PetscBool is_text = PETSC_FALSE;
    check(PetscObjectTypeCompare(reinterpret_cast<PetscObject>(viewer), PETSCVIEWERASCII, &is_text));
    if (is_text == PETSC_FALSE) return;
    for (const std::string& line : inverse_of(pc).describe())
      check(PetscViewerASCIIPrintf(viewer, "  %s\n", line.c_str()));
  });
}

PetscErrorCode set_coordinates(PC pc, PetscInt dimensions, PetscInt count, PetscReal* values) {
  return guarded([&] {
    inverse_of(pc).coordinates = {{values, values + Index{count} * dimensions}, static_cast<int>(dimensions)};
  });
}

/// What a program gives hypre's AMS serves here too.
PetscErrorCode set_gradient(PC pc, Mat gradient) {
  return guarded([&] { inverse_of(pc).gradient = shared(gradient); });
}

PetscErrorCode offer_methods(PC pc, bool offers) {
  auto* const object = reinterpret_cast<PetscObject>(pc);
  return guarded([&] {
    check(PetscObjectComposeFunction(object, "PCSetCoordinates_C", offers ? set_coordinates : nullptr));
    check(
        PetscObjectComposeFunction(object, "PCHYPRESetDiscreteGradient_C", offers ? set_gradient : nullptr));
  });
}

PetscErrorCode create(PC pc) {
  pc->ops->setup = set_up;
  pc->ops->setuponblocks = clear_failure;
  pc->ops->apply = apply<false>;
  pc->ops->applytranspose = apply<true>;
  pc->ops->setfromoptions = set_from_options;
  pc->ops->view = view;
  pc->ops->presolve = [](PC own, KSP outer, Vec /*b*/, Vec /*x*/) {
    return guarded([&] { inverse_of(own).serve(outer); });
  };
  pc->ops->reset = [](PC own) { return guarded([&] { inverse_of(own).forget_matrix(); }); };
  pc->ops->destroy = [](PC own) {
    delete static_cast<Inverse*>(std::exchange(own->data, nullptr));
    return offer_methods(own, false);
  };
  return guarded([&] {
    pc->data = new Inverse;
    check(offer_methods(pc, true));
  });
}

}  // namespace
}  // namespace lafem::petsc

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] PetscErrorCode PetscDLLibraryRegister_lafem_petsc() {
  return PCRegister("lafem", lafem::petsc::create);
}
