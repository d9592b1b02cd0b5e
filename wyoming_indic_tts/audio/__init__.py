"""Sound as arrays: conversion, shaping and checks."""
