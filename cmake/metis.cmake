# Sets LAFEM_HAS_METIS.
find_path(LAFEM_METIS_INCLUDE_DIR metis.h)
find_library(LAFEM_METIS_LIBRARY metis)

if(LAFEM_METIS_INCLUDE_DIR AND LAFEM_METIS_LIBRARY)
  set(LAFEM_HAS_METIS ON)
  message(STATUS "lafem: with METIS")
else()
  set(LAFEM_HAS_METIS OFF)
  message(STATUS "lafem: without METIS, so partitions are poorer")
endif()
