"""Which iterative peers apply to a system, and the settings among which they choose. The likeliest comes first."""

from dataclasses import dataclass

from system import System


@dataclass(frozen=True)
class Setting:
    solver: str
    description: str
    options: str  # PETSc's
    uses_mass: bool = False

    @property
    def label(self) -> str:
        return f"{self.solver}: {self.description}"


# Both measure the residual itself, as lafem does.
KRYLOV = {
    "CG": "-ksp_type cg -ksp_norm_type unpreconditioned",
    "GMRES": "-ksp_type gmres -ksp_gmres_restart 100 -ksp_pc_side right",
}

# These measure the preconditioned residual, which a penalty does not dominate.
KRYLOV_FOR_PENALTIES = {
    "CG": "-ksp_type cg -ksp_norm_type preconditioned",
    "GMRES": "-ksp_type gmres -ksp_gmres_restart 100 -ksp_pc_side left",
}

# hypre's own defaults, which are much quicker than those that PETSc gives it.
BOOMER_DEFAULTS = (
    "coarsen_type HMIS",
    "interp_type ext+i",
    "P_max 4",
    "no_CF",
    "relax_type_down l1-Gauss-Seidel",
    "relax_type_up backward-l1-Gauss-Seidel",
)
L1_JACOBI = ("relax_type_down l1scaled-Jacobi", "relax_type_up l1scaled-Jacobi")
ROTATIONS = ("nodal_coarsen 4", "nodal_coarsen_diag 1", "vec_interp_variant 2", "relax_type_coarse l1scaled-SOR/Jacobi")
BOOMER = {
    "defaults": (),
    "aggressive": ("agg_nl 1",),
    "threshold 0.5": ("strong_threshold 0.5",),
    "aggressive, threshold 0.5": ("agg_nl 1", "strong_threshold 0.5"),
    "aggressive, l1-Jacobi": ("agg_nl 1", *L1_JACOBI),
    "aggressive, two paths": ("agg_nl 1", "agg_num_paths 2"),
    "ILU smoother": ("smooth_type ILU", "smooth_num_levels 25"),
    "rotations, 2 entries": (*ROTATIONS, "vec_interp_qmax 2"),
    "rotations, 4 entries": (*ROTATIONS, "vec_interp_qmax 4"),
}

ONE_STEP = "-mg_levels_ksp_max_it 1"
GAMG = {
    "SOR": f"{ONE_STEP} -mg_levels_pc_type sor -mg_levels_ksp_type richardson",
    "Chebyshev with SOR": f"{ONE_STEP} -mg_levels_pc_type sor",
    "Chebyshev with SOR, MIS-2": f"{ONE_STEP} -mg_levels_pc_type sor -pc_gamg_aggressive_square_graph 0",
    "Chebyshev with SOR, threshold 0.04": f"{ONE_STEP} -mg_levels_pc_type sor -pc_gamg_threshold 0.04",
    "Chebyshev with block Jacobi": f"{ONE_STEP} -mg_levels_pc_type pbjacobi",
    "defaults": "",
}


def boomer(variant: str, prefix: str = "") -> str:
    return f" -{prefix}pc_hypre_boomeramg_".join([f"-{prefix}pc_type hypre", *BOOMER_DEFAULTS, *BOOMER[variant]])


def krylov_methods(system: System) -> dict[str, str]:
    """Identity rows make a matrix unsymmetric, but CG often converges all the same."""
    methods = KRYLOV_FOR_PENALTIES if system.has_penalised_load else KRYLOV
    if system.is_symmetric:
        return {"CG": methods["CG"]}
    return methods if system.is_symmetric_but_for_identity_rows else {"GMRES": methods["GMRES"]}


def boomer_settings(methods: dict[str, str], variants: list[str]) -> list[Setting]:
    return [
        Setting("BoomerAMG", f"{method}, {variant}", f"{options} {boomer(variant)}")
        for method, options in methods.items()
        for variant in variants
    ]


def for_scalars(methods: dict[str, str]) -> list[Setting]:
    variants = ["defaults", "aggressive", "threshold 0.5", "aggressive, threshold 0.5"]
    more = ["aggressive, l1-Jacobi", "aggressive, two paths"] if "CG" in methods else ["ILU smoother"]
    return boomer_settings(methods, variants + more)


def for_solids(methods: dict[str, str]) -> list[Setting]:
    """Where two Krylov methods apply, the second gets only the first two settings of each peer."""
    variants = ["threshold 0.5", "defaults", "aggressive", "rotations, 2 entries", "rotations, 4 entries"]
    settings = []
    for count, (method, options) in zip((None, 2), methods.items(), strict=False):
        settings += [
            Setting("GAMG", f"{method}, {name}", f"{options} -pc_type gamg {smoother}")
            for name, smoother in list(GAMG.items())[:count]
        ]
        settings += boomer_settings({method: options}, variants[:count])
    return settings


def for_saddle_points(has_mass: bool) -> list[Setting]:
    """The Schur complement is taken as the mass matrix, or as PETSc's `selfp`, which is C - B diag(A)^-1 G."""
    velocities = {f"BoomerAMG {name}": boomer(name, "fieldsplit_u_") for name in list(BOOMER)[:3]}
    velocities["ILU"] = "-fieldsplit_u_pc_type bjacobi"
    selfp = "-pc_fieldsplit_schur_precondition selfp"
    schur_complements = {
        "mass with Jacobi": "-fieldsplit_p_pc_type jacobi",
        "mass with ILU": "-fieldsplit_p_pc_type bjacobi",
        "selfp with Jacobi": f"{selfp} -fieldsplit_p_pc_type jacobi",
        "selfp with BoomerAMG": f"{selfp} {boomer('defaults', 'fieldsplit_p_')}",
    }
    choices = [
        ("upper", "BoomerAMG defaults", "mass with ILU"),
        ("upper", "BoomerAMG aggressive", "mass with ILU"),
        ("upper", "BoomerAMG threshold 0.5", "mass with ILU"),
        ("upper", "BoomerAMG defaults", "mass with Jacobi"),
        ("lower", "BoomerAMG defaults", "mass with ILU"),
        ("lower", "BoomerAMG aggressive", "mass with ILU"),
        ("upper", "BoomerAMG defaults", "selfp with Jacobi"),
        ("upper", "BoomerAMG defaults", "selfp with BoomerAMG"),
        ("upper", "ILU", "selfp with BoomerAMG"),
    ]
    common = f"{KRYLOV['GMRES']} -fieldsplit_u_ksp_type preonly -fieldsplit_p_ksp_type preonly"
    settings = [
        Setting(
            "field split",
            f"{form}, {velocity}, {schur}",
            f"{common} -pc_fieldsplit_schur_fact_type {form} {velocities[velocity]} {schur_complements[schur]}",
            uses_mass=schur.startswith("mass"),
        )
        for form, velocity, schur in choices
    ]
    return [setting for setting in settings if has_mass or not setting.uses_mass]


def for_edges(method: str) -> list[Setting]:
    settings = []
    for cycle in (1, 13, 14, 7):
        for levels in (1, 0):
            amg = f"10,{levels},8,6,4"  # coarsening, aggressive levels, smoother, interpolation, its entries
            spaces = f"-pc_hypre_ams_amg_alpha_options {amg} -pc_hypre_ams_amg_beta_options {amg}"
            description = f"{method}, cycle {cycle}{', aggressive' if levels else ''}"
            settings.append(Setting("AMS", description, f"{KRYLOV[method]} -pc_hypre_ams_cycle_type {cycle} {spaces}"))
    return settings


def settings_for(system: System) -> list[Setting]:
    """There are none if no iterative peer applies, as for Helmholtz's equation."""
    if system.has_edges:
        return for_edges("CG" if system.is_symmetric and not system.is_complex else "GMRES")
    if system.is_complex:
        return []
    if system.fields is not None:
        return for_saddle_points(system.mass is not None)
    if system.is_solid:
        return for_solids(krylov_methods(system))
    return for_scalars(krylov_methods(system)) if system.has_positive_diagonal else []
