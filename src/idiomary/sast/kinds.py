"""What a node is. Plain integers, because compiled kernels and the store read them too."""

UNIT = 0  # the root of a function, a class or a module; its children are its header's parts and its body
CALL = 1
KEYWORD = 2  # a named argument; its value is its child
VARIABLE = 3  # a read of a local, whatever its name
BINDING = 4  # the place where a local gets its value
NAME = 5  # an imported, defined or built-in name that is not being called
ATTRIBUTE = 6
LITERAL = 7
TEMPLATE = 8  # a string with expressions inside
OPERATOR = 9
SUBSCRIPT = 10
COLLECTION = 11
FRAGMENT = 12  # a part of an expression that cannot stand alone, such as a slice
STATEMENT = 13
BLOCK = 14  # a statement or clause with a header and a body
DEFINITION = 15  # the statement that defines a function or class, which is a unit of its own

COUNT = 16
