"""Find idioms: sample an API's uses, grow patterns in them, choose the best, count them and cut examples."""
