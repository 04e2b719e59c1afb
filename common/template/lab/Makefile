include ../../common/make/lab.mk
