-- The names of CPython's stable ABI. `make symbol-tables` writes this file.
--
-- `stable` is the minor version of Python 3 from which they are promised. `exported` is the one from which they are
-- there at all, if that is after 3.6. a_{x,y} stands for a_x and a_y.
local M = {}

M.NEWEST = 15

M.NAMES = {
  { stable = 2, [[
    PyArg_Parse{,Tuple,TupleAndKeywords}
    PyArg_{UnpackTuple,VaParse,VaParseTupleAndKeywords,ValidateKeywordArguments}
    PyB{aseObject_Type,ool_FromLong,ool_Type,yteArrayIter_Type,yteArray_AsString,yteArray_Concat}
    PyByteArray_{FromObject,FromStringAndSize,Resize,Size,Type}
    PyBytes{Iter_Type,_AsString,_AsStringAndSize,_Concat,_ConcatAndDel,_DecodeEscape,_FromFormat,_FromFormatV}
    PyBytes_{FromObject,FromString,FromStringAndSize,Repr,Size,Type}
    PyCFunction_{Call,GetFlags,GetFunction,GetSelf,NewEx,Type}
    PyCa{llIter_New,llIter_Type,llable_Check,psule_GetContext,psule_GetDestructor,psule_GetName,psule_GetPointer}
    PyCapsule_{Import,IsValid,New,SetContext,SetDestructor,SetName,SetPointer,Type}
    PyC{lassMethodDescr_Type,odec_BackslashReplaceErrors,odec_Decode,odec_Decoder,odec_Encode,odec_Encoder}
    PyCodec_{IgnoreErrors,IncrementalDecoder,IncrementalEncoder,KnownEncoding,LookupError,Register,RegisterError}
    PyCodec_{ReplaceErrors,StreamReader,StreamWriter,StrictErrors,XMLCharRefReplaceErrors}
    PyComplex_{FromDoubles,ImagAsDouble,RealAsDouble,Type} PyDescr_New{ClassMethod,GetSet,Member,Method}
    PyDict{Items_Type,IterItem_Type,IterKey_Type,IterValue_Type,Keys_Type,Proxy_New,Proxy_Type,Values_Type,_Clear}
    PyDict_{Contains,Copy,DelItem,DelItemString,GetItem,GetItemString,GetItemWithError,Items,Keys,Merge}
    PyDict_{MergeFromSeq2,New,Next,SetItem,SetItemString,Size,Type,Update,Values}
    PyE{llipsis_Type,num_Type,rr_BadArgument,rr_BadInternalCall,rr_CheckSignals,rr_Clear,rr_Display}
    PyErr_{ExceptionMatches,Fetch,Format,GivenExceptionMatches,NewException,NewExceptionWithDoc,NoMemory}
    PyErr_{NormalizeException,Occurred,Print,PrintEx,ProgramText,Restore,SetFromErrno,SetFromErrnoWithFilename}
    PyErr_Set{FromErrnoWithFilenameObject,Interrupt,None,Object,String}
    PyErr_{SyntaxLocation,WarnEx,WarnExplicit,WarnFormat,WriteUnraisable}
    PyEval_{AcquireLock,AcquireThread,CallFunction,CallMethod,CallObjectWithKeywords,EvalCode,EvalCodeEx}
    PyEval_{EvalFrame,EvalFrameEx,GetBuiltins,GetFrame,GetFuncDesc,GetFuncName,GetGlobals,GetLocals,InitThreads}
    PyEval_{ReleaseLock,ReleaseThread,RestoreThread,SaveThread,ThreadsInitialized}
    PyExc_{ArithmeticError,AssertionError,AttributeError,BaseException,BufferError,BytesWarning}
    PyExc_{DeprecationWarning,EOFError,EnvironmentError,Exception,FloatingPointError,FutureWarning,GeneratorExit}
    PyExc_{IOError,ImportError,ImportWarning,IndentationError,IndexError,KeyError,KeyboardInterrupt,LookupError}
    PyExc_{MemoryError,NameError,NotImplementedError,OSError,OverflowError,PendingDeprecationWarning}
    PyExc_{ReferenceError,RuntimeError,RuntimeWarning,StopIteration,SyntaxError,SyntaxWarning,SystemError}
    PyExc_{SystemExit,TabError,TypeError,UnboundLocalError,UnicodeDecodeError,UnicodeEncodeError,UnicodeError}
    PyExc_{UnicodeTranslateError,UnicodeWarning,UserWarning,ValueError,Warning,ZeroDivisionError}
    PyException_{GetCause,GetContext,GetTraceback,SetCause,SetContext,SetTraceback}
    PyFile_{FromFd,GetLine,WriteObject,WriteString}
    PyF{ilter_Type,loat_AsDouble,loat_FromDouble,loat_FromString,loat_GetInfo,loat_GetMax,loat_GetMin,loat_Type}
    PyFrozenSet_{New,Type} PyG{C_Collect,ILState_Ensure,ILState_GetThisThreadState,ILState_Release,etSetDescr_Type}
    PyImport_{AddModule,AppendInittab,ExecCodeModule,ExecCodeModuleEx,ExecCodeModuleWithPathnames,GetImporter}
    PyImport_{GetMagicNumber,GetMagicTag,GetModuleDict,Import,ImportFrozenModule,ImportModule,ImportModuleLevel}
    PyImport_{ImportModuleNoBlock,ReloadModule} PyInterpreterState_{Clear,Delete,New}
    Py{Iter_Next,ListIter_Type,ListRevIter_Type,List_Append,List_AsTuple,List_GetItem,List_GetSlice,List_Insert}
    PyList_{New,Reverse,SetItem,SetSlice,Size,Sort,Type}
    PyLong{RangeIter_Type,_AsDouble,_AsLong,_AsLongAndOverflow,_AsLongLong,_AsLongLongAndOverflow,_AsSize_t}
    PyLong_As{Ssize_t,UnsignedLong,UnsignedLongLong,UnsignedLongLongMask,UnsignedLongMask,VoidPtr}
    PyLong_From{Double,Long,LongLong,Size_t,Ssize_t,String,UnsignedLong,UnsignedLongLong,VoidPtr}
    Py{Long_GetInfo,Long_Type,Map_Type,Mapping_Check,Mapping_GetItemString,Mapping_HasKey,Mapping_HasKeyString}
    PyMapping_{Items,Keys,Length,SetItemString,Size,Values} PyMarshal_{ReadObjectFromString,WriteObjectToString}
    PyMem{_Free,_Malloc,_Realloc,berDescr_Type,ber_GetOne,ber_SetOne,oryView_FromObject,oryView_GetContiguous}
    PyM{emoryView_Type,ethodDescr_Type,odule_AddIntConstant,odule_AddObject,odule_AddStringConstant,odule_Create2}
    PyModule_Get{Def,Dict,Filename,FilenameObject,Name,State} PyModule_{New,Type}
    PyNumber_{Absolute,Add,And,AsSsize_t,Check,Divmod,Float,FloorDivide,InPlaceAdd,InPlaceAnd,InPlaceFloorDivide}
    PyNumber_InPlace{Lshift,Multiply,Or,Power,Remainder,Rshift,Subtract,TrueDivide,Xor}
    PyNumber_{Index,Invert,Long,Lshift,Multiply,Negative,Or,Positive,Power,Remainder,Rshift,Subtract,ToBase}
    PyNumber_{TrueDivide,Xor}
    PyOS_{AfterFork,InputHook,InterruptOccurred,double_to_string,getsig,mystricmp,mystrnicmp,setsig,snprintf}
    PyOS_str{ing_to_double,tol,toul}
    PyO{S_vsnprintf,bject_ASCII,bject_AsCharBuffer,bject_AsFileDescriptor,bject_AsReadBuffer,bject_AsWriteBuffer}
    PyObject_{Bytes,Call,CallFunction,CallFunctionObjArgs,CallMethod,CallMethodObjArgs,CallObject,CheckReadBuffer}
    PyObject_{ClearWeakRefs,DelItem,DelItemString,Dir,Format,Free,GC_Del,GC_Track,GC_UnTrack,GenericGetAttr}
    PyObject_{GenericSetAttr,GetAttr,GetAttrString,GetItem,GetIter,HasAttr,HasAttrString,Hash,HashNotImplemented}
    PyObject_{Init,InitVar,IsInstance,IsSubclass,IsTrue,Length,Malloc,Not,Realloc,Repr,RichCompare}
    PyObject_{RichCompareBool,SelfIter,SetAttr,SetAttrString,SetItem,Size,Str,Type}
    Py{Property_Type,RangeIter_Type,Range_Type,Reversed_Type,SeqIter_New,SeqIter_Type,Sequence_Check}
    PySequence_{Concat,Contains,Count,DelItem,DelSlice,Fast,GetItem,GetSlice,In,InPlaceConcat,InPlaceRepeat,Index}
    PySequence_{Length,List,Repeat,SetItem,SetSlice,Size,Tuple}
    PySet{Iter_Type,_Add,_Clear,_Contains,_Discard,_New,_Pop,_Size,_Type} PySlice_GetIndices{,Ex}
    PyS{lice_New,lice_Type,tate_FindModule,tructSequence_GetItem,tructSequence_New,tructSequence_NewType}
    PyS{tructSequence_SetItem,uper_Type,ys_AddWarnOption,ys_AddWarnOptionUnicode,ys_FormatStderr,ys_FormatStdout}
    PySys_{GetObject,HasWarnOptions,ResetWarnOptions,SetArgv,SetArgvEx,SetObject,SetPath,WriteStderr,WriteStdout}
    PyThreadState_{Clear,Delete,DeleteCurrent,Get,GetDict,New,SetAsyncExc,Swap}
    PyThread_{ReInitTLS,acquire_lock,acquire_lock_timed,allocate_lock,create_key,delete_key,delete_key_value}
    PyThread_{exit_thread,free_lock,get_key_value,get_stacksize,get_thread_ident,get_thread_native_id,init_thread}
    PyThread_{release_lock,set_key_value,set_stacksize,start_new_thread} PyTraceBack_{Here,Print,Type}
    PyTuple{Iter_Type,_GetItem,_GetSlice,_New,_Pack,_SetItem,_Size,_Type}
    PyType_{ClearCache,FromSpec,GenericAlloc,GenericNew,GetFlags,IsSubtype,Modified,Ready,Type}
    PyUnicodeDecodeError_{Create,GetEncoding,GetEnd,GetObject,GetReason,GetStart,SetEnd,SetReason,SetStart}
    PyUnicodeEncodeError_{GetEncoding,GetEnd,GetObject,GetReason,GetStart,SetEnd,SetReason,SetStart}
    PyUnicode{Iter_Type,TranslateError_GetEnd,TranslateError_GetObject,TranslateError_GetReason}
    PyUnicodeTranslateError_{GetStart,SetEnd,SetReason,SetStart}
    PyUnicode_A{ppend,ppendAndDel,sASCIIString,sCharmapString,sDecodedObject,sDecodedUnicode,sEncodedObject}
    PyUnicode_As{EncodedString,EncodedUnicode,Latin1String,RawUnicodeEscapeString,UTF16String,UTF32String}
    PyUnicode_{AsUTF8String,AsUnicodeEscapeString,AsWideChar,BuildEncodingMap,Compare,CompareWithASCIIString}
    PyUnicode_{Concat,Contains,Count,Decode,DecodeASCII,DecodeCharmap,DecodeFSDefault,DecodeFSDefaultAndSize}
    PyUnicode_Decode{Latin1,RawUnicodeEscape,UTF16,UTF16Stateful,UTF32,UTF32Stateful,UTF7,UTF7Stateful,UTF8}
    PyUnicode_{DecodeUTF8Stateful,DecodeUnicodeEscape,EncodeFSDefault,FSConverter,FSDecoder,Find,Format}
    PyUnicode_From{EncodedObject,Format,FormatV,Object,Ordinal,String,StringAndSize,WideChar}
    PyUnicode_{GetDefaultEncoding,GetSize,InternFromString,InternImmortal,InternInPlace,IsIdentifier,Join}
    PyUnicode_{Partition,RPartition,RSplit,Replace,Resize,RichCompare,Split,Splitlines,Tailmatch,Translate,Type}
    PyWeakref_{GetObject,NewProxy,NewRef} PyWrapper{Descr_Type,_New}
    Py{Zip_Type,_AddPendingCall,_AtExit,_BuildValue,_CompileString,_DecRef,_EndInterpreter,_Exit,_FatalError}
    Py_{FileSystemDefaultEncoding,Finalize,GetBuildInfo,GetCompiler,GetCopyright,GetExecPrefix,GetPath}
    Py_Get{Platform,Prefix,ProgramFullPath,ProgramName,PythonHome,RecursionLimit,Version}
    Py_{HasFileSystemDefaultEncoding,IncRef,Initialize,InitializeEx,IsInitialized,Main,MakePendingCalls}
    Py_{NewInterpreter,ReprEnter,ReprLeave,SetProgramName,SetPythonHome,SetRecursionLimit,VaBuildValue}
    _Py{Err_BadInternalCall,Object_CallFunction_SizeT,Object_CallMethod_SizeT,Object_GC_New,Object_GC_NewVar}
    _PyObject_{GC_Resize,New,NewVar}
    _Py{State_AddModule,ThreadState_Init,ThreadState_Prealloc,Weakref_CallableProxyType,Weakref_ProxyType}
    _Py{Weakref_RefType,_BuildValue_SizeT,_CheckRecursiveCall,_Dealloc,_EllipsisObject,_FalseStruct,_NoneStruct}
    _Py_{NotImplementedStruct,SwappedOp,TrueStruct,VaBuildValue_SizeT}]] },
  { stable = 3, [[
    PyState_{AddModule,RemoveModule} PyT{hread_GetInfo,ype_FromSpecWithBases}
    _PyArg_Parse{TupleAndKeywords_SizeT,Tuple_SizeT,_SizeT} _PyArg_VaParse{TupleAndKeywords_SizeT,_SizeT}]] },
  { stable = 4, "PyCFunction_New PyType_GetSlot" },
  { stable = 5, "Py{Err_FormatV,ModuleDef_Init,ModuleDef_Type}" },
  { stable = 6, "PyErr_{ResourceWarning,SetImportErrorSubclass} Py{Exc_ModuleNotFoundError,OS_FSPath,_FinalizeEx}" },
  { stable = 7, [[
    Py{Codec_NameReplaceErrors,Err_GetExcInfo,Err_SetExcInfo,Err_SetFromErrnoWithFilenameObjects}
    PyE{rr_SetImportError,rr_SyntaxLocationEx,xc_BlockingIOError,xc_BrokenPipeError,xc_ChildProcessError}
    PyExc_Connection{AbortedError,Error,RefusedError,ResetError}
    PyExc_{FileExistsError,FileNotFoundError,InterruptedError,IsADirectoryError,NotADirectoryError}
    PyExc_{PermissionError,ProcessLookupError,RecursionError,ResourceWarning,StopAsyncIteration,TimeoutError}
    PyImport_{AddModuleObject,ExecCodeModuleObject,ImportFrozenModuleObject,ImportModuleLevelObject}
    PyM{em_Calloc,emoryView_FromMemory,odule_AddFunctions,odule_ExecDef,odule_FromDefAndSpec2,odule_GetNameObject}
    PyModule_{NewObject,SetDocString} PyNumber_{InPlaceMatrixMultiply,MatrixMultiply}
    PyObject_{Calloc,GenericSetDict} PySlice_{AdjustIndices,Unpack} PySys_{AddXOption,GetXOptions}
    PyUnicode_{AsUCS4,AsUCS4Copy,AsWideCharString,DecodeLocale,DecodeLocaleAndSize,EncodeLocale,FindChar}
    PyUnicode_{GetLength,ReadChar,Substring,WriteChar} Py_{DecodeLocale,EncodeLocale,SetPath}]] },
  { stable = 7, exported = 7, [[
    Py{InterpreterState_GetID,OS_AfterFork_Child,OS_AfterFork_Parent,OS_BeforeFork,Thread_tss_alloc}
    PyThread_tss_{create,delete,free,get,is_created,set}]] },
  { stable = 8, exported = 7, "PyImport_GetModule Py_UTF8Mode" },
  { stable = 8, exported = 8, [[
    PyDictRevIter{Item_Type,Key_Type,Value_Type}
    Py{ExceptionClass_Name,Index_Check,InterpreterState_GetDict,Iter_Check,_BytesMain}]] },
  { stable = 9, exported = 9, [[
    Py{CMethod_New,InterpreterState_Get,Object_GC_IsFinalized,Object_GC_IsTracked,_EnterRecursiveCall}
    Py_GenericAlias{,Type} Py_LeaveRecursiveCall]] },
  { stable = 10, [[
    Py{Frame_GetLineNumber,Object_GenericGetDict,Unicode_AsUTF8AndSize,_FileSystemDefaultEncodeErrors}
    Py_GetArgcArgv]] },
  { stable = 10, exported = 9, [[
    Py{Frame_GetCode,Module_AddType,Object_CallNoArgs,ThreadState_GetFrame,ThreadState_GetID}
    PyT{hreadState_GetInterpreter,ype_FromModuleAndSpec,ype_GetModule,ype_GetModuleState}]] },
  { stable = 10, exported = 10, [[
    Py{AIter_Check,Codec_Unregister,Err_SetInterruptEx,Exc_EncodingWarning,GC_Disable,GC_Enable,GC_IsEnabled}
    Py{Iter_Send,Module_AddObjectRef,Object_GetAIter,_Is,_IsFalse,_IsNone,_IsTrue,_NewRef,_XNewRef}
    _Py_{DecRef,IncRef}]] },
  { stable = 11, [[
    PyBuffer_{FillContiguousStrides,FillInfo,FromContiguous,GetPointer,IsContiguous,Release,ToContiguous}
    Py{MemoryView_FromBuffer,Object_CopyData,Object_GetBuffer}]] },
  { stable = 11, exported = 9, "PyBuffer_SizeFromFormat PyObject_CheckBuffer" },
  { stable = 11, exported = 11, [[
    PyErr_{GetHandledException,SetHandledException}
    Py{Exc_BaseExceptionGroup,StructSequence_UnnamedField,Type_GetName,Type_GetQualName,_Version}]] },
  { stable = 12, exported = 8, "PyVectorcall_Call" },
  { stable = 12, exported = 9, "PyObject_VectorcallMethod" },
  { stable = 12, exported = 11, "PyObject_Vectorcall" },
  { stable = 12, exported = 12, [[
    PyErr_{DisplayException,GetRaisedException,SetRaisedException} PyException_{GetArgs,SetArgs}
    Py{Object_GetTypeData,Type_FromMetaclass,Type_GetTypeDataSize,Vectorcall_NARGS}]] },
  { stable = 13, "PyMem_Raw{Calloc,Free,Malloc,Realloc}" },
  { stable = 13, exported = 8, "PySys_Audit" },
  { stable = 13, exported = 11, "PyType_GetModuleByDef" },
  { stable = 13, exported = 13, [[
    PyDict_GetItem{Ref,StringRef} PyEval_GetFrame{Builtins,Globals,Locals}
    Py{Import_AddModuleRef,List_GetItemRef,Long_AsInt,Mapping_GetOptionalItem,Mapping_GetOptionalItemString}
    PyMapping_HasKey{StringWithError,WithError}
    Py{Module_Add,Object_DelAttr,Object_DelAttrString,Object_GetOptionalAttr,Object_GetOptionalAttrString}
    PyObject_HasAttr{StringWithError,WithError}
    Py{Sys_AuditTuple,Type_GetFullyQualifiedName,Type_GetModuleName,Unicode_EqualToUTF8}
    Py{Unicode_EqualToUTF8AndSize,Weakref_GetRef,_GetConstant,_GetConstantBorrowed,_IsFinalizing} _Py_SetRefcnt]] },
  { stable = 14, exported = 13, "PyLong_{AsNativeBytes,FromNativeBytes,FromUnsignedNativeBytes}" },
  { stable = 14, exported = 14, [[
    Py{Iter_NextItem,Long_AsInt32,Long_AsInt64,Long_AsUInt32,Long_AsUInt64,Long_FromInt32,Long_FromInt64}
    PyLong_FromUInt{32,64}
    Py{Type_Freeze,Type_GetBaseByToken,Unicode_Equal,_PACK_FULL_VERSION,_PACK_VERSION,_REFCNT,_TYPE}]] },
  { stable = 15, "PyObject_CallFinalizerFromDealloc" },
  { stable = 15, exported = 13, "PyCriticalSection{2_Begin,2_End,_Begin,_End} PyDict_SetDefaultRef" },
  { stable = 15, exported = 14, "PyLongWriter_{Create,Discard,Finish} PyLong_{Export,FreeExport,GetNativeLayout}" },
  { stable = 15, exported = 15, [[
    Py{ABIInfo_Check,InterpreterGuard_Close,InterpreterGuard_FromCurrent,InterpreterGuard_FromView}
    PyInterpreterView_{Close,FromCurrent,FromMain}
    PyModule_{Exec,FromSlotsAndSpec,GetStateSize,GetState_DuringGC,GetToken,GetToken_DuringGC}
    Py{Object_GetTypeData_DuringGC,Sys_GetAttr,Sys_GetAttrString,Sys_GetOptionalAttr,Sys_GetOptionalAttrString}
    PyThreadState_{Ensure,EnsureFromView,Release}
    PyType_{FromSlots,GetBaseByToken_DuringGC,GetModuleByToken,GetModuleByToken_DuringGC,GetModuleState_DuringGC}
    Py{Type_GetModule_DuringGC,_IS_TYPE,_SET_SIZE,_SIZE}]] },
}

return M
