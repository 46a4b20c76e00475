lanewise_test(client
  SOURCES load_test.cc npy_test.cc text_test.cc
  PRIVATE lanewise::cli)
