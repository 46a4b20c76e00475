# A user's project. It takes the client from LANEWISE_URL if that is set, or else from a package.
cmake_minimum_required(VERSION 4.4)
project(consumer LANGUAGES CXX)

if(LANEWISE_URL)
  include(FetchContent)
  FetchContent_Declare(lanewise GIT_REPOSITORY ${LANEWISE_URL} GIT_TAG main)
  FetchContent_MakeAvailable(lanewise)
else()
  find_package(lanewise 0.2 CONFIG REQUIRED)
endif()

add_executable(consumer evaluate.cc)
target_link_libraries(consumer PRIVATE lanewise::client)
